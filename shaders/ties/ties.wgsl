// Rows that are sorted by stand-ins. Neighbours that share theirs are a tie.
//
// Each span of the rows has two ranges in `bounds`: the tie that its first key is in, and the keys
// from there to the next span's tie. So the first is one tie of any length, and the second is whole
// ties that fit a span. A range that needs no sorting is empty.

#import common/load
#import rows/rows
#import ties/stand_in

// Whether the keys lie as they came, and only `stand_ins` and their indices have been sorted.
override REPLACED: bool;

var<storage, read_write> bounds: array<u32>;

// Returns the number of spans that may need work.
fn open_ties() -> u32 {
    let noted = noted_range();
    range = noted;
    let stand_ins_suffice = (noted.uneven & ~low_word(bits_from(dropped_bits(noted)))) == 0u;
    return select(span_count(params.span), 0u, stand_ins_suffice);
}

// The kernel declares `stand_ins`, like `keys_in`.
fn stand_in_at(at: u32) -> u32 {
    if REPLACED {
        return stand_ins[at];
    }
    return stand_in(encode(load_key(at)));
}
