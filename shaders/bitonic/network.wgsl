// The bitonic network in the form where every comparison puts the lesser key first: a phase opens
// by mirroring its halves. Rows are padded to a power of two with keys that would lose every
// comparison and so never move. Such comparisons are skipped, and padding is never stored.

#import common/key

fn partner_of(low: u32, stride: u32, mirror: bool) -> u32 {
    return low ^ select(stride, 2u * stride - 1u, mirror);
}

fn out_of_order(first: Key, first_index: u32, second: Key, second_index: u32) -> bool {
    let a = encode(first);
    let b = encode(second);
    return select(less(b, a), second_index < first_index, same(a, b));
}
