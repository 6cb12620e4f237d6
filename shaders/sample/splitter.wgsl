// A splitter is a code with its position in the row. So none ties with another, and repeated keys
// spread over buckets as others do.

#import common/key

// The sample is sorted in runs of this many keys, and a workgroup ranks a slice of one.
@export const SAMPLE_RUN = 256u;
@export const SAMPLE_SLICE = 32u;

struct Splitter {
    code: Key,
    position: u32,
}

fn precedes(code: Key, other: Key, wins_tie: bool) -> bool { return less(code, other) | (same(code, other) & wins_tie); }
