// Sums each digit down the batches of a long row, in place. A workgroup takes COLUMNS digits, and
// each of its threads one digit of a few neighbouring batches.

#import common/scan
#import radix/passes

// The workgroups that share the scan of one row.
@export const SCAN_SLICES = 64u;

var<storage, read_write> counts: array<u32>;

const COLUMNS = RADIX / SCAN_SLICES;
const PARTS = THREADS / COLUMNS;
const SCAN_AT = THREADS;
const WORDS = SCAN_AT + SCAN_WORDS;

fn scan_slice(first_line: u32, batches: u32, batching: u32, slice: u32, thread: u32) {
    let column = remainder(thread, COLUMNS);
    let part = quotient(thread, COLUMNS);
    let start = first_line * RADIX + slice * COLUMNS + column;
    let per_thread = min(div_ceil(batches, PARTS), ITEMS);
    var carry = 0u;
    for (var first = 0u; first < batches; first += PARTS * per_thread) {
        let own = first + part * per_thread;
        let end = min(own + per_thread, batches);
        var own_counts: array<u32, ITEMS>;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            own_counts[item] = 0u;
            if own + item < end {
                own_counts[item] = counts[start + ((own + item) << batching) * RADIX];
            }
        }
        var sum = 0u;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            sum += own_counts[item];
        }
        // One scan runs through all columns in turn; subtracting where a column starts parts them.
        let before = scan_exclusive(sum, column * PARTS + part);
        set_word(column * PARTS + part, before + sum);
        workgroupBarrier();
        let column_start = select(0u, word(max(column * PARTS, 1u) - 1u), column > 0u);
        sum = carry + before - column_start;
        carry += word(column * PARTS + PARTS - 1u) - column_start;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            sum += own_counts[item];
            if own + item < end {
                counts[start + ((own + item) << batching) * RADIX] = sum;
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    if this_pass().action != SORT {
        return;
    }
    let batching = batch_bits();
    let works = select(params.rows * SCAN_SLICES, span_count(SPAN), RAGGED);
    for (var id = grid.workgroup.x; id < works; id += grid.workgroups.x) {
        var row = dense_row(quotient(id, SCAN_SLICES));
        var first_line = row.index * div_ceil(row.length, SPAN);
        var slices = vec2(remainder(id, SCAN_SLICES), SCAN_SLICES);
        if RAGGED {
            // A ragged row's spans share its slices out among themselves.
            let span = span_at(id, SPAN);
            row = span.row;
            first_line = id - span.index;
            slices = vec2(span.index, div_ceil(row.length, SPAN));
        }
        let batches = batches_in(row, batching);
        if row.length > 0u && batches > params.unscanned_batches {
            for (var slice = slices.x; slice < SCAN_SLICES; slice += slices.y) {
                scan_slice(first_line, batches, batching, slice, thread);
            }
        }
    }
}
