// A prefix sum over the workgroup. The kernel declares WORDS and where the scan's share begins.

var<workgroup> words: array<atomic<u32>, WORDS>;

const SCAN_WORDS = 2u * THREADS;

// The sum of all counts in the last scan.
var<private> scan_total: u32;

fn word(at: u32) -> u32 { return atomicLoad(&words[at]); }
fn set_word(at: u32, value: u32) { atomicStore(&words[at], value); }

// Joins four neighbouring groups of `size` threads. `sums` is the thread's prefix and its group's total.
fn scan_round(sums: vec2<u32>, thread: u32, size: u32, at: u32) -> vec2<u32> {
    if size >= THREADS {
        return sums;
    }
    set_word(at + thread, sums.y);
    workgroupBarrier();
    let sibling = word(at + (thread ^ size));
    var cousins = 0u;
    if 2u * size < THREADS {
        cousins = word(at + (thread ^ (2u * size))) + word(at + (thread ^ (3u * size)));
    }
    let before = select(0u, sibling, (thread & size) != 0u) + select(0u, cousins, (thread & (2u * size)) != 0u);
    return sums + vec2(before, sibling + cousins);
}

// Every thread must call this, each with another `thread`, and pass a barrier before the next scan.
fn scan_exclusive(count: u32, thread: u32) -> u32 {
    let own = thread % THREADS;
    var sums = scan_round(vec2(0u, count), own, 1u, SCAN_AT);
    sums = scan_round(sums, own, 4u, SCAN_AT + THREADS);
    sums = scan_round(sums, own, 16u, SCAN_AT);
    sums = scan_round(sums, own, 64u, SCAN_AT + THREADS);
    sums = scan_round(sums, own, 256u, SCAN_AT);
    scan_total = sums.y;
    return sums.x;
}
