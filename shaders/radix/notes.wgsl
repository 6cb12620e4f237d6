// What is noted about the codes of a large sort before its first pass.

// A bit for each digit that varies.
const UNEVEN_AT = 0u;
// The words that `ties/range.wgsl` finds.
const RANGE_AT = 1u;
@export const NOTE_WORDS = 6u;

var<storage, read> notes: array<u32>;
