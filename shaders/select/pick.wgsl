// Answers the searches of `quantile.wgsl` from rows that are already sorted, NaNs last.

fn code_at(row: Row, position: u32) -> Key { return encode(load_key(row.start + position * params.inner)); }

fn numbers_in(row: Row) -> u32 {
    var numbers = select(row.length, 0u, FLOAT);
    for (var limit = row.length; numbers < limit;) {
        let probe = (numbers + limit) >> 1u;
        if same(code_at(row, probe), nan_code()) {
            limit = probe;
        } else {
            numbers = probe + 1u;
        }
    }
    return numbers;
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let searches = params.rows * params.searches;
    for (var search = place.workgroup.x * THREADS + thread; search < searches; search += place.workgroups.x * THREADS) {
        let row = unbinned_row(search / params.searches);
        let numbers = numbers_in(row);
        var code = Key();
        if numbers > 0u {
            code = code_at(row, quantile_rank(search % params.searches, numbers));
        }
        write_answer(search, numbers, code);
    }
}
