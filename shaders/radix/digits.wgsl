// The digits of a radix sort, and the loop over its work.

#import common/grid

override DIGIT_BITS: u32;
// Whether a workgroup may have to take more than one piece of work.
override LOOPS: bool;
// Whether the digits are those of the codes' stand-ins, taken as high words.
override BY_STAND_INS: bool;
// Whether the pass drops the keys that are marked as out of sight.
override CULLS: bool;

struct Params {
    // The lowest bit that a code can have set.
    low_bit: u32,
    digits: u32,
}

@export const RADIX = 256u;
const LAST_DIGIT = (1u << DIGIT_BITS) - 1u;
// The digit of a key that is dropped.
const CULLED = RADIX;
const DIGITS_PER_THREAD = (RADIX + THREADS - 1u) / THREADS;

fn is_culled(digit: u32) -> bool { return CULLS & (digit == CULLED); }

// A loop costs these kernels a third of their speed, so there is none if no workgroup needs it.
fn next_work(id: u32, grid: Grid) -> u32 { return select(ALL, id + grid.workgroups.x, LOOPS); }
