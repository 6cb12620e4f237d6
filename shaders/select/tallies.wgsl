// What `search.wgsl` leaves for `place.wgsl` in `state`, which starts as zeros.
//
// Each search has the count of its row's numbers, and then for each digit a histogram and the pivot
// that it gave. Each span then has a tally: its keys below the pivot, and its candidates.

#import common/scan

struct Params {
    search_words: u32,
    tallies_at: u32,
}

// Every thread must call this.
fn sums_of(counts: vec2<u32>, thread: u32) -> vec2<u32> {
    _ = scan_exclusive(counts.x, thread);
    let first = scan_total;
    workgroupBarrier();
    _ = scan_exclusive(counts.y, thread);
    workgroupBarrier();
    return vec2(first, scan_total);
}
