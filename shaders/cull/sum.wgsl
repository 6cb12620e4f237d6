// One workgroup turns each tile's count into the place of its first visible key, and gives the
// total to the sort and to the caller.

#import common/scan
#import rows/rows

struct Params {
    // The word of `visible` that gets the total.
    visible_at: u32,
}

var<storage, read_write> counts: array<u32>;
var<storage, read_write> row_length: u32;
var<storage, read_write> visible: array<u32>;

const SCAN_AT = 0u;
const WORDS = SCAN_WORDS;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let length = span_count(params.span);
    var total = 0u;
    for (var start = 0u; start < length; start += TILE) {
        let first = start + thread * ITEMS;
        var own: array<u32, ITEMS>;
        var sum = 0u;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            own[item] = sum;
            sum += select(0u, counts[min(first + item, length - 1u)], first + item < length);
        }
        let before = total + scan_exclusive(sum, thread);
        total += scan_total;
        // Threads past the end have read the last count too.
        storageBarrier();
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if first + item < length {
                counts[first + item] = before + own[item];
            }
        }
        workgroupBarrier();
    }
    if thread == 0u {
        row_length = total;
        visible[params.visible_at] = total;
    }
}
