// A prefix sum over any number of marks, each 0 or 1, which also lists the marked positions. It
// takes three steps, so that no workgroup waits for another.

#import common/scan

struct Params {
    phase: u32,
    length: u32,
}

@export const SUM_TILES = 0u;
// One workgroup, with the tiles' sums in the place of the marks.
@export const SCAN_SUMS = 1u;
@export const SCAN_TILES = 2u;

var<storage, read_write> marks: array<u32>;
var<storage, read_write> sums: array<u32>;
var<storage, read_write> listed: array<u32>;
var<storage, read_write> listed_count: u32;

const SCAN_AT = 0u;
const WORDS = SCAN_WORDS;

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    var carry = 0u;
    for (var tile = grid.workgroup.x; tile * TILE < params.length; tile += grid.workgroups.x) {
        let first = tile * TILE + thread * ITEMS;
        let end = min(first + ITEMS, params.length);
        var sum = 0u;
        for (var at = first; at < end; at++) {
            sum += marks[at];
        }
        sum = scan_exclusive(sum, thread) + carry;
        if params.phase == SUM_TILES {
            if thread == 0u {
                sums[tile] = scan_total;
            }
        } else {
            let lists = params.phase == SCAN_TILES;
            if !lists {
                carry += scan_total;
            } else if tile > 0u {
                sum += sums[tile - 1u];
            }
            for (var at = first; at < end; at++) {
                let mark = marks[at];
                if lists && mark != 0u {
                    listed[sum] = at;
                }
                sum += mark;
                marks[at] = sum;
                if lists && at + 1u == params.length {
                    listed[sum] = params.length;
                    listed_count = sum;
                }
            }
        }
        workgroupBarrier();
    }
}
