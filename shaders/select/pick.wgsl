// Answers the searches of `fractions.wgsl` from rows that are already sorted, NaNs last.

#import common/load
#import rows/offsets
#import select/fractions

var<storage, read> keys_in: array<Key>;
var<storage, read> offsets: array<u32>;

fn code_at(row: Row, position: u32) -> Key { return encode(load_key(row.start + position * params.inner)); }

fn numbers_in(row: Row) -> u32 {
    var numbers = select(row.length, 0u, FLOAT);
    for (var limit = row.length; numbers < limit;) {
        let guess = (numbers + limit) >> 1u;
        if same(code_at(row, guess), nan_code()) {
            limit = guess;
        } else {
            numbers = guess + 1u;
        }
    }
    return numbers;
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let searches = params.rows * params.searches;
    for (var search = grid.workgroup.x * THREADS + thread; search < searches; search += grid.workgroups.x * THREADS) {
        let row = unbinned_row(search / params.searches);
        let numbers = numbers_in(row);
        var code = Key();
        if numbers > 0u {
            code = code_at(row, rank_of(search % params.searches, numbers));
        }
        write_answer(search, numbers, code);
    }
}
