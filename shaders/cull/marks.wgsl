// Tells the keys that are in sight from those that are marked.

#import common/scan
#import rows/rows

struct Params {
    // A key is marked if these bits of it come to more than `greatest`.
    tested_bits: u32,
    greatest: u32,
}

var<storage, read> keys_in: array<u32>;

// 1 for a key of the span that is in sight. Loading needs no branch, so all loads are in flight at once.
fn in_sight(span: Span, at: u32) -> u32 {
    let key = keys_in[span.first + min(at, span.length - 1u)];
    return u32((at < span.length) & ((key & params.tested_bits) <= params.greatest));
}
