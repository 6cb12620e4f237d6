// A 64-bit code's stand-in is a word that tells most keys apart: its place in the range of all codes,
// to 32 bits. Stand-ins keep the order of codes, and codes that share one share their high word.

#import common/key
#import radix/notes

// The high word of the code of zero, or one more.
const MIDDLE = 0x80000000u;

// Of all codes but NaN's.
struct Range {
    // High words.
    greatest: u32,
    least: u32,
    // Floats leave most high words around zero unused. This many are cut out on each side.
    gap: u32,
    // The bits in which low words differ.
    uneven: u32,
}

// The kernel sets it first.
var<private> range: Range;

fn distance_from_zero(high: u32) -> u32 { return high ^ select(MIDDLE - 1u, MIDDLE, high >= MIDDLE); }

fn without_gap(high: u32, gap: u32) -> u32 {
    return (max(distance_from_zero(high), gap) - gap) ^ select(MIDDLE - 1u, MIDDLE, high >= MIDDLE);
}

// From the notes at RANGE_AT. NaN gets a high word of its own at each end.
fn range_of(found: array<u32, NOTE_WORDS - RANGE_AT>) -> Range {
    let gap = ~found[2];
    return Range(without_gap(found[0], gap) + u32(FLOAT), without_gap(~found[1], gap) - u32(FLOAT), gap, found[3] & found[4]);
}

fn noted_range() -> Range { return range_of(array(notes[RANGE_AT], notes[RANGE_AT + 1u], notes[RANGE_AT + 2u], notes[RANGE_AT + 3u], notes[RANGE_AT + 4u])); }

// How many low bits of a code its stand-in lacks.
fn dropped_bits(within: Range) -> u32 { return 32u - countLeadingZeros(within.greatest - within.least); }

fn stand_in(code: Key) -> u32 {
    let high = min(max(without_gap(high_word(code), range.gap), range.least), range.greatest);
    return shifted_down(key_of(low_word(code), high - range.least), dropped_bits(range));
}
