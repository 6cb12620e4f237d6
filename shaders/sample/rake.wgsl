// A prefix sum over the workgroup. Few threads do its work, so it takes far fewer instructions than
// `common/scan.wgsl`, which matters where a thread has few keys.

#import common/grid

const RAKE = 16u;
const RAKERS = THREADS / RAKE;

// For each raker, the counts of RAKE threads and then their sum.
var<workgroup> raked: array<u32, RAKERS * (RAKE + 1u)>;

// The sum of the counts of earlier threads. Every thread must call this, and pass a barrier before
// the next call. `is_needed` is the same for all, but need not be a uniform value.
fn sum_before(count: u32, is_needed: bool, thread: u32) -> u32 {
    let raker = quotient(thread, RAKE);
    raked[thread + raker] = count;
    workgroupBarrier();
    if is_needed & (thread < RAKERS) {
        let first = min(thread, RAKERS - 1u) * (RAKE + 1u);
        var sum = 0u;
        for (var at = 0u; at < RAKE; at++) {
            let next = raked[first + at];
            raked[first + at] = sum;
            sum += next;
        }
        raked[first + RAKE] = sum;
    }
    workgroupBarrier();
    if is_needed & (thread == 0u) {
        var sum = 0u;
        for (var at = 0u; at < RAKERS; at++) {
            let next = raked[at * (RAKE + 1u) + RAKE];
            raked[at * (RAKE + 1u) + RAKE] = sum;
            sum += next;
        }
    }
    workgroupBarrier();
    return raked[thread + raker] + raked[raker * (RAKE + 1u) + RAKE];
}
