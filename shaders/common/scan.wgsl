// A prefix sum over the workgroup. The kernel declares WORDS, and SCAN_AT, where the scan's share begins.

#import common/grid

var<workgroup> words: array<atomic<u32>, WORDS>;

const SCAN_WORDS = 2u * THREADS;

// The sum of all counts in the last scan.
var<private> scan_total: u32;

fn word(at: u32) -> u32 { return atomicLoad(&words[at]); }
fn set_word(at: u32, value: u32) { atomicStore(&words[at], value); }

// Every thread must call this, each with another `thread`, and pass a barrier before the next scan.
// Each round joins four neighbouring groups of `size` threads.
fn scan_exclusive(count: u32, thread: u32) -> u32 {
    let own = min(thread, THREADS - 1u);
    var before = 0u;
    scan_total = count;
    for (var round = 0u; round < 5u; round++) {
        let size = 1u << (2u * round);
        let at = SCAN_AT + (round & 1u) * THREADS;
        if size < THREADS {
            atomicStore(&words[at + own], scan_total);
            workgroupBarrier();
            let sibling = atomicLoad(&words[at + (own ^ size)]);
            var cousins = 0u;
            if 2u * size < THREADS {
                cousins = atomicLoad(&words[at + (own ^ (2u * size))]);
                cousins += atomicLoad(&words[at + (own ^ (3u * size))]);
            }
            before += select(0u, sibling, (thread & size) != 0u) + select(0u, cousins, (thread & (2u * size)) != 0u);
            scan_total += sibling + cousins;
        }
    }
    return before;
}
