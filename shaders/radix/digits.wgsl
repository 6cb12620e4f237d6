// The digits of a radix sort, and the loop over its work.

#import common/grid

override DIGIT_BITS: u32;
// Whether a workgroup may have to take more than one piece of work.
override LOOPS: bool;
// Whether the passes take only the digits that `notes.wgsl` chooses.
override TOP_DIGITS: bool;

struct Params {
    // The lowest bit that a code can have set.
    low_bit: u32,
    digits: u32,
}

@export const RADIX = 256u;
const LAST_DIGIT = (1u << DIGIT_BITS) - 1u;
const DIGITS_PER_THREAD = (RADIX + THREADS - 1u) / THREADS;

// With TOP_DIGITS, this is taken from every key's digit, modulo 256.
var<private> digit_bias: u32;

// A loop costs these kernels a third of their speed, so there is none if no workgroup needs it.
fn next_work(id: u32, grid: Grid) -> u32 { return select(ALL, id + grid.workgroups.x, LOOPS); }
