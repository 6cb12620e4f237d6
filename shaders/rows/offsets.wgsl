// Finds a row by its index, with no lists. The kernel declares `offsets`, like `keys_in`.

#import rows/rows

// Wrong offsets still give a row inside the keys.
fn unbinned_row(index: u32) -> Row {
    if !RAGGED {
        return dense_row(index);
    }
    let end = min(offsets[index + 1u], params.total);
    let start = min(offsets[index], end);
    return Row(index, start, end - start);
}
