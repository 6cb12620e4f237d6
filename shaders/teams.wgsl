// Many short rows to a workgroup: each row gets a team of threads, and each thread ITEMS keys.
// One tile of a long row is the case of a single team.

struct Team {
    row: Row,
    // The position within the row of the team's first key.
    first: u32,
    // 0 for a thread that has no row.
    length: u32,
    // Which of the workgroup's teams this is, and which of its threads.
    slot: u32,
    member: u32,
}

fn tile_count() -> u32 {
    var count: u32;
    if params.bin == SPLIT_BIN {
        count = span_count(TILE);
    } else if RAGGED {
        count = bins[TILE_COUNT_AT];
    } else {
        count = div_ceil(params.rows, THREADS / params.team_threads);
    }
    return count;
}

// Bin b holds the rows for teams of 2^b threads. The longest rows come first.
fn bin_of_tile(tile: u32) -> u32 {
    var bin = 0u;
    for (var other = 0u; other < WHOLE_BIN; other++) {
        bin += u32(tile < bins[FIRST_TILE_AT + other]);
    }
    return bin;
}

// The same for every team of a tile.
fn team_threads(tile: u32) -> u32 {
    var threads = params.team_threads;
    if params.bin == SPLIT_BIN {
        threads = THREADS;
    } else if RAGGED {
        threads = 1u << bin_of_tile(tile);
    }
    return threads;
}

fn team_at(tile: u32, threads: u32, thread: u32) -> Team {
    if params.bin == SPLIT_BIN {
        let span = span_at(tile, TILE);
        return Team(span.row, span.first, span.length, 0u, thread);
    }
    let teams = THREADS / threads;
    var team = Team(Row(), 0u, 0u, thread / threads, thread % threads);
    if team.slot >= teams {
        return team;
    }
    if params.inner > 1u {
        // Neighbouring threads take neighbouring rows, whose keys are neighbours in memory.
        team.slot = thread % teams;
        team.member = thread / teams;
    }
    if RAGGED {
        let bin = lowest_bit(threads);
        let number = (tile - bins[FIRST_TILE_AT + bin]) * teams + team.slot;
        if number < bins[KEPT_ROWS_AT + bin] {
            team.row = listed_row(bin, number);
        }
    } else if tile * teams + team.slot < params.rows {
        team.row = dense_row(tile * teams + team.slot);
    }
    team.length = team.row.length;
    return team;
}

fn team_address(team: Team, position: u32) -> u32 {
    return team.row.start + (team.first + position) * params.inner;
}

// A thread's items: every `step`th key of the team's, from `position` on.
fn team_items(team: Team, position: u32, step: u32) -> Items {
    return Items(team_address(team, position), step * params.inner, team_address(team, max(team.length, 1u) - 1u));
}
