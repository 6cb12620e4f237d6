// A prefix sum over the workgroup. The kernel declares WORDS and where the scan's share begins.

var<workgroup> words: array<atomic<u32>, WORDS>;

const SCAN_RUN = 16u;
const SCAN_RUNS = THREADS / SCAN_RUN;
// Each run is followed by its sum, which also keeps the runs in different banks.
const SCAN_STRIDE = SCAN_RUN + 1u;
const SCAN_PREFIXES_AT = SCAN_AT + SCAN_RUNS * SCAN_STRIDE;
const SCAN_WORDS = SCAN_RUNS * (SCAN_STRIDE + 1u) + 1u;

fn word(at: u32) -> u32 { return atomicLoad(&words[at]); }
fn set_word(at: u32, value: u32) { atomicStore(&words[at], value); }

// Every thread must call this, each with another `thread`. It begins and ends with a barrier.
fn scan_exclusive(count: u32, thread: u32) -> u32 {
    let own = SCAN_AT + thread + thread / SCAN_RUN;
    set_word(own, count);
    workgroupBarrier();
    if thread < SCAN_RUNS {
        let run = SCAN_AT + thread * SCAN_STRIDE;
        var sum = 0u;
        for (var at = 0u; at < SCAN_RUN; at += 4u) {
            let four = vec4(word(run + at), word(run + at + 1u), word(run + at + 2u), word(run + at + 3u));
            set_word(run + at, sum);
            set_word(run + at + 1u, sum + four.x);
            set_word(run + at + 2u, sum + four.x + four.y);
            set_word(run + at + 3u, sum + four.x + four.y + four.z);
            sum += four.x + four.y + four.z + four.w;
        }
        set_word(run + SCAN_RUN, sum);
    }
    workgroupBarrier();
    if thread <= SCAN_RUNS {
        var sum = 0u;
        for (var run = 0u; run < SCAN_RUNS; run++) {
            sum += select(0u, word(SCAN_AT + run * SCAN_STRIDE + SCAN_RUN), run < thread);
        }
        set_word(SCAN_PREFIXES_AT + thread, sum);
    }
    workgroupBarrier();
    return word(own) + word(SCAN_PREFIXES_AT + thread / SCAN_RUN);
}

// The sum of all counts in the last scan.
fn scan_total() -> u32 { return word(SCAN_PREFIXES_AT + SCAN_RUNS); }
