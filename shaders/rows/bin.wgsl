// Lists ragged rows by length: a bin for each size of team, one for rows that take a whole
// workgroup, and one for rows that are split into spans. It runs once to count and once to list.
// The order within a bin is arbitrary, which no result depends on.
//
// Wrong offsets can claim more keys than there are. Every count is cut to what right offsets
// could give, which bounds the work that follows.

#import rows/offsets

struct Params {
    listing: u32,
    // Of the kernel that teams run.
    tile_threads: u32,
    tile_items: u32,
    // The longest rows for teams, and for whole workgroups.
    team_limit: u32,
    whole_limit: u32,
    span_capacity: u32,
}

struct RowSpans {
    number: u32,
    first: u32,
    end: u32,
}

var<storage, read> offsets: array<u32>;
var<storage, read_write> lists: array<atomic<u32>>;

const BINS = SPLIT_BIN + 1u;
// Fewer than this many rows can each have more than this part of the spans. One thread would take
// long to list theirs, so the whole workgroup does.
const HUGE_ROWS = 16u;

var<workgroup> counts: array<atomic<u32>, BINS>;
var<workgroup> firsts: array<u32, BINS>;
var<workgroup> huge_rows: array<RowSpans, HUGE_ROWS>;
var<workgroup> huge_count: atomic<u32>;

fn bin_of(length: u32) -> u32 {
    if length > params.team_limit {
        return select(WHOLE_BIN, SPLIT_BIN, length > params.whole_limit);
    }
    return bit_width((length - 1u) / params.tile_items);
}

fn shortest_in(bin: u32) -> u32 {
    if bin >= WHOLE_BIN {
        return select(params.team_limit, params.whole_limit, bin == SPLIT_BIN) + 1u;
    }
    return ((1u << bin) >> 1u) * params.tile_items + 1u;
}

fn kept_rows(bin: u32) -> u32 {
    return min(atomicLoad(&lists[ROW_COUNTS_AT + bin]), params.total / shortest_in(bin));
}

fn first_row(bin: u32) -> u32 {
    var first = 0u;
    for (var other = 0u; other < bin; other++) {
        first += kept_rows(other);
    }
    return first;
}

fn write_summary(bin: u32) {
    atomicStore(&lists[FIRST_ROW_AT + bin], first_row(bin));
    atomicStore(&lists[KEPT_ROWS_AT + bin], kept_rows(bin));
    // The thread for WHOLE_BIN sums the tiles of all teams; the others those of larger teams.
    var tiles = 0u;
    for (var other = select(bin + 1u, 0u, bin == WHOLE_BIN); other < WHOLE_BIN; other++) {
        tiles += div_ceil(kept_rows(other), max(params.tile_threads >> other, 1u));
    }
    atomicStore(&lists[select(FIRST_TILE_AT + bin, TILE_COUNT_AT, bin == WHOLE_BIN)], tiles);
}

fn write_spans(spans: RowSpans, start: u32, stride: u32) {
    for (var id = spans.first + start; id < spans.end; id += stride) {
        atomicStore(&lists[params.spans_at + 2u * id], spans.number);
        atomicStore(&lists[params.spans_at + 2u * id + 1u], id - spans.first);
    }
}

fn list_spans(row: Row, number: u32) {
    let spans = div_ceil(row.length, params.span);
    if atomicLoad(&lists[SPAN_CURSOR_AT]) >= params.span_capacity {
        return;
    }
    let first = atomicAdd(&lists[SPAN_CURSOR_AT], spans);
    let end = first + spans;
    // A row is listed whole or not at all, so that no kernel reads a list that was not filled.
    if end > params.span_capacity {
        return;
    }
    atomicMax(&lists[SPAN_COUNT_AT], end);
    if spans > quotient(params.span_capacity, HUGE_ROWS) {
        huge_rows[atomicAdd(&huge_count, 1u)] = RowSpans(number, first, end);
    } else {
        write_spans(RowSpans(number, first, end), 0u, 1u);
    }
}

fn list_row(row: Row, bin: u32, number: u32) {
    if number >= kept_rows(bin) {
        return;
    }
    let at = LIST_AT + 3u * (firsts[bin] + number);
    atomicStore(&lists[at], row.index);
    atomicStore(&lists[at + 1u], row.start);
    atomicStore(&lists[at + 2u], row.length);
    if bin == SPLIT_BIN {
        list_spans(row, number);
    }
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let listing = params.listing != 0u;
    atomicStore(&huge_count, 0u);
    if listing && thread < BINS {
        firsts[thread] = first_row(thread);
        if grid.workgroup.x == 0u {
            write_summary(thread);
        }
    }
    for (var first = grid.workgroup.x * TILE; first < params.rows; first += grid.workgroups.x * TILE) {
        if thread < BINS {
            atomicStore(&counts[thread], 0u);
        }
        workgroupBarrier();
        var rows: array<Row, ITEMS>;
        var numbers: array<u32, ITEMS>;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let index = first + item * THREADS + thread;
            rows[item] = Row();
            if index < params.rows {
                rows[item] = unbinned_row(index);
            }
        }
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let length = rows[item].length;
            numbers[item] = atomicAdd(&counts[bin_of(max(length, 1u))], u32(length > 0u));
        }
        workgroupBarrier();
        if thread < BINS {
            let counter = select(ROW_COUNTS_AT, CURSORS_AT, listing) + thread;
            atomicStore(&counts[thread], atomicAdd(&lists[counter], atomicLoad(&counts[thread])));
        }
        workgroupBarrier();
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if listing && rows[item].length > 0u {
                let bin = bin_of(rows[item].length);
                list_row(rows[item], bin, atomicLoad(&counts[bin]) + numbers[item]);
            }
        }
        workgroupBarrier();
    }
    for (var huge = 0u; huge < atomicLoad(&huge_count); huge++) {
        write_spans(huge_rows[huge], thread, THREADS);
    }
}
