// Rows that are sorted by their top digits. Neighbours that share all those digits are a tie.
//
// Each span of the rows has two ranges in `bounds`: the tie that its first key is in, and the keys
// from there to the next span's tie. So the first is one tie of any length, and the second is whole
// ties that fit a span. A range that needs no sorting is empty.

#import common/load
#import radix/notes
#import rows/rows

var<storage, read_write> bounds: array<u32>;

var<private> sorted_bits: Key;

// Returns the number of spans that may need work.
fn open_ties() -> u32 {
    let top = top_digits();
    sorted_bits = bits_from(8u * lowest_bit(top.chosen));
    return select(span_count(params.span), 0u, top.suffice);
}

fn are_tied(code: Key, other: Key) -> bool { return same(code & sorted_bits, other & sorted_bits); }
