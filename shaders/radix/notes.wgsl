// What the first count of a large sort notes about the codes, and the digits that it leads to.

#import common/grid

// A bit for each digit that varies. For 64-bit keys, then the greatest high word, and the least inverted.
@export const NOTE_WORDS = 3u;
// The passes of a sort by the top digits alone.
@export const TOP_PASSES = 4u;
// Such a sort counts this digit while it takes the notes, and counts again if it begins with another.
@export const LIKELY_FIRST_DIGIT = 4u;

// A sort that takes no notes may have the sums of its groups here: see `passes.wgsl`.
var<storage, read> notes: array<u32>;

struct TopDigits {
    // A bit for each.
    chosen: u32,
    // Whether no other digit matters.
    suffice: bool,
    // No digit above this one tells more, if `least` is first taken from it, modulo 256. So keys on
    // both sides of zero spend no passes on their signs.
    highest: u32,
    least: u32,
}

fn top_digits() -> TopDigits {
    var range = vec2(~notes[2], notes[1]);
    var highest = 4u;
    for (; range.y - range.x > 255u; highest++) {
        range >>= vec2(8u);
    }
    let uneven = notes[0] & ((2u << highest) - 1u);
    var chosen = uneven;
    while countOneBits(chosen) > TOP_PASSES {
        chosen &= chosen - 1u;
    }
    return TopDigits(chosen, chosen == uneven, highest, range.x & 255u);
}
