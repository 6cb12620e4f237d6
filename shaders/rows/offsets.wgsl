// Finds a row by its index, with no lists. The kernel declares `offsets`, like `keys_in`.

#import rows/rows

struct Params {
    // Whether each row has two offsets of its own, so that there may be gaps between rows.
    @optional has_ends: u32,
}

// Wrong offsets still give a row inside the keys.
fn unbinned_row(index: u32) -> Row {
    if !RAGGED {
        return dense_row(index);
    }
    let at = index + index * params.has_ends;
    let end = min(offsets[at + 1u], params.total);
    let start = min(offsets[at], end);
    return Row(index, start, end - start);
}
