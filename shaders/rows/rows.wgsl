// Row addressing. Dense rows are found by arithmetic, ragged ones in the lists of `bin.wgsl`.

#import common/grid
#import rows/lists

override RAGGED: bool;

struct Params {
    // Whether the one row's length is in `row_info`, and `length` only its capacity.
    counted: u32,
    rows: u32,
    length: u32,
    inner: u32,
    total: u32,
    // Whether rows are split into spans.
    @optional split: u32,
    // The most keys in a span, where the kernel's tile does not decide that.
    @optional span: u32,
    @optional spans_at: u32,
    // The length of every row of the result, or 0 if each is as long as its input.
    @optional kept: u32,
}

// What only the GPU knows: a counted row's length, or the lists of ragged rows. Being read-only, it
// may decide whether a barrier is reached.
var<storage, read> row_info: array<u32>;

struct Row {
    index: u32,
    // The address of its first key. The others follow `params.inner` apart.
    start: u32,
    length: u32,
}

// The piece of a contiguous row that one workgroup takes.
struct Span {
    row: Row,
    // The row's number among those that this dispatch works on.
    row_number: u32,
    // The span's number within its row.
    index: u32,
    // The position of its first key within the row.
    first: u32,
    length: u32,
}

fn dense_length() -> u32 {
    var length = params.length;
    if params.counted != 0u {
        length = row_info[0];
    }
    return length;
}

fn dense_start(index: u32, length: u32) -> u32 {
    var start = index * length;
    if params.inner != 1u {
        start = index / params.inner * length * params.inner + index % params.inner;
    }
    return start;
}

fn dense_row(index: u32) -> Row {
    return Row(index, dense_start(index, params.length), dense_length());
}

// Where a row's result goes.
fn output_start(row: Row) -> u32 {
    if params.kept == 0u {
        return row.start;
    }
    return dense_start(row.index, params.kept);
}

fn listed_row(bin: u32, number: u32) -> Row {
    let at = LIST_AT + 3u * (row_info[FIRST_ROW_AT + bin] + number);
    return Row(row_info[at], row_info[at + 1u], row_info[at + 2u]);
}

// Ragged rows are cut when they are binned, so for them `size` is the size that binning used.
fn span_count(size: u32) -> u32 {
    var count: u32;
    if RAGGED {
        count = row_info[select(KEPT_ROWS_AT + WHOLE_BIN, SPAN_COUNT_AT, params.split != 0u)];
    } else {
        count = params.rows * div_ceil(dense_length(), size);
    }
    return count;
}

fn span_at(id: u32, size: u32) -> Span {
    var row_number = 0u;
    var index = id;
    var row: Row;
    if !RAGGED {
        if params.rows > 1u {
            let per_row = div_ceil(params.length, size);
            row_number = id / per_row;
            index -= row_number * per_row;
        }
        row = Row(row_number, row_number * params.length, dense_length());
    } else {
        row_number = id;
        index = 0u;
        if params.split != 0u {
            row_number = row_info[params.spans_at + 2u * id];
            index = row_info[params.spans_at + 2u * id + 1u];
        }
        row = listed_row(select(WHOLE_BIN, SPLIT_BIN, params.split != 0u), row_number);
    }
    let first = index * size;
    return Span(row, row_number, index, first, min(size, row.length - first));
}
