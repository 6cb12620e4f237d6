// Finds the least code of each chunk: of all the chunks of a row, or of the parts of chosen ones. A
// team of threads takes a chunk. One past the row's end gets the greatest code.

#import chunks/chosen
#import common/load

struct Params {
    // A chunk has ITEMS keys for each of 2^this threads.
    team_bits: u32,
    // How many each row has.
    minima: u32,
    @optional has_picks: u32,
    // A chosen chunk has 2^this parts.
    @optional part_bits: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read_write> minima: array<Key>;
// The numbers of the chosen chunks, for the next step.
var<storage, read_write> chosen: array<u32>;

// For each team, the words of its least code, inverted.
var<workgroup> highs: array<atomic<u32>, THREADS>;
var<workgroup> lows: array<atomic<u32>, THREADS>;

fn least_in_thread(row: Row, chunk: u32, member: u32) -> Key {
    let first = (chunk << params.team_bits) * ITEMS;
    var least = bits_from(0u);
    if first < row.length {
        let keys = load_keys(Items(row.start + first + member, 1u << params.team_bits, row.start + row.length - 1u));
        @unroll for (var item = 0u; item < ITEMS; item++) {
            let code = encode(keys[item]);
            least = select(least, code, less(code, least));
        }
    }
    return least;
}

fn find_minima(row: Row, first: u32, thread: u32) {
    let team = thread >> params.team_bits;
    let member = thread - (team << params.team_bits);
    let number = min(first + team, params.minima - 1u);
    var chunk = number;
    if params.has_picks != 0u {
        let whole = chosen_chunk(row.index, number >> params.part_bits);
        chunk = part_of(whole, number, params.part_bits);
        if member == 0u && chunk == whole << params.part_bits {
            chosen[row.index * params.kept + (number >> params.part_bits)] = whole;
        }
    }
    let least = least_in_thread(row, chunk, member);
    atomicMax(&highs[team], ~high_word(least));
    workgroupBarrier();
    if WIDE {
        atomicMax(&lows[team], select(0u, ~low_word(least), ~high_word(least) == atomicLoad(&highs[team])));
        workgroupBarrier();
    }
    var low = 0u;
    if WIDE {
        low = atomicExchange(&lows[thread], 0u);
    }
    let found = ~key_of(low, atomicExchange(&highs[thread], 0u));
    if thread < (THREADS >> params.team_bits) && first + thread < params.minima {
        minima[row.index * params.minima + first + thread] = found;
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let teams = THREADS >> params.team_bits;
    let per_row = div_ceil(params.minima, teams);
    for (var work = grid.workgroup.x; work < params.rows * per_row; work += grid.workgroups.x) {
        let row = work / per_row;
        find_minima(dense_row(row), (work - row * per_row) * teams, thread);
    }
}
