// Row addressing. Dense rows are found by arithmetic, ragged ones in the lists of `bin.wgsl`.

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
        length = bins[0];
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

// Where a row's result goes: top-k cuts every row to k.
fn output_start(row: Row) -> u32 {
    if params.k == 0u {
        return row.start;
    }
    return dense_start(row.index, params.k);
}

// For kernels that bind the offsets as `payload_in`. Wrong offsets still give a row inside the keys.
fn unbinned_row(index: u32) -> Row {
    if !RAGGED {
        return dense_row(index);
    }
    let end = min(payload_in[index + 1u], params.total);
    let start = min(payload_in[index], end);
    return Row(index, start, end - start);
}

fn listed_row(bin: u32, number: u32) -> Row {
    let at = LIST_AT + 3u * (bins[FIRST_ROW_AT + bin] + number);
    return Row(bins[at], bins[at + 1u], bins[at + 2u]);
}

// Ragged rows are cut when they are binned, so for them `size` is the size that binning used.
fn span_count(size: u32) -> u32 {
    var count: u32;
    if RAGGED {
        count = bins[select(KEPT_ROWS_AT + WHOLE_BIN, SPAN_COUNT_AT, params.bin == SPLIT_BIN)];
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
        if params.bin == SPLIT_BIN {
            row_number = bins[params.spans_at + 2u * id];
            index = bins[params.spans_at + 2u * id + 1u];
        }
        row = listed_row(params.bin, row_number);
    }
    let first = index * size;
    return Span(row, row_number, index, first, min(size, row.length - first));
}
