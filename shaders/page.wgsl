// Marks the words that lie between two bounds, and counts those below. Once the marked ones are
// sorted, it copies the page out from among them.

#import common/scan

struct Params {
    copies: u32,
    length: u32,
    skip: u32,
}

var<storage, read> words_in: array<u32>;
// Those of `select/fractions`, for a fraction at each end of the page.
var<storage, read> answers: array<u32>;
var<storage, read_write> below: atomic<u32>;
var<storage, read_write> words_out: array<u32>;

const SCAN_AT = 0u;
const WORDS = SCAN_WORDS;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    var count = 0u;
    for (var at = grid.workgroup.x * THREADS + thread; at < params.length; at += grid.workgroups.x * THREADS) {
        if params.copies != 0u {
            words_out[at] = words_in[params.skip - atomicLoad(&below) + at];
        } else {
            let own = words_in[at];
            words_out[at] = u32(own >= answers[2] && own <= answers[11]);
            count += u32(own < answers[2]);
        }
    }
    _ = scan_exclusive(count, thread);
    if thread == 0u && scan_total > 0u {
        atomicAdd(&below, scan_total);
    }
}
