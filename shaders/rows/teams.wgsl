// Many short rows to a workgroup: each row gets a team of threads, and each thread ITEMS keys.
// One tile of a long row is the case of a single team.

#import common/load
#import rows/rows

struct Params {
    // Of every team, for dense rows.
    team_threads: u32,
}

struct Team {
    row: Row,
    // The position within the row of the team's first key.
    first: u32,
    // 0 for a thread that has no row.
    length: u32,
    // Which of the workgroup's teams this is, and which of its threads.
    number: u32,
    member: u32,
}

fn tile_count() -> u32 {
    var count: u32;
    if params.split != 0u {
        count = span_count(TILE);
    } else if RAGGED {
        count = row_info[TILE_COUNT_AT];
    } else {
        count = div_ceil(params.rows, THREADS / params.team_threads);
    }
    return count;
}

// The longest rows come first.
fn bin_of_tile(tile: u32) -> u32 {
    var bin = 0u;
    for (var other = 0u; other < WHOLE_BIN; other++) {
        bin += u32(tile < row_info[FIRST_TILE_AT + other]);
    }
    return bin;
}

// The same for every team of a tile.
fn team_threads(tile: u32) -> u32 {
    var threads = params.team_threads;
    if params.split != 0u {
        threads = THREADS;
    } else if RAGGED {
        threads = 1u << bin_of_tile(tile);
    }
    return threads;
}

fn team_at(tile: u32, threads: u32, thread: u32) -> Team {
    if params.split != 0u {
        let span = span_at(tile, TILE);
        return Team(span.row, span.first, span.length, 0u, thread);
    }
    let teams = THREADS / threads;
    var team = Team(Row(), 0u, 0u, thread / threads, thread % threads);
    if team.number >= teams {
        return team;
    }
    if params.inner > 1u {
        // Neighbouring threads take neighbouring rows, whose keys are neighbours in memory.
        team.number = thread % teams;
        team.member = thread / teams;
    }
    if RAGGED {
        let bin = lowest_bit(threads);
        let listed = (tile - row_info[FIRST_TILE_AT + bin]) * teams + team.number;
        if listed < row_info[KEPT_ROWS_AT + bin] {
            team.row = listed_row(bin, listed);
        }
    } else if tile * teams + team.number < params.rows {
        team.row = dense_row(tile * teams + team.number);
    }
    team.length = team.row.length;
    return team;
}

fn team_address(team: Team, position: u32) -> u32 {
    return team.row.start + (team.first + position) * params.inner;
}

// A thread's items: every `stride`th key of the team's, from `position` on.
fn team_items(team: Team, position: u32, stride: u32) -> Items {
    return Items(team_address(team, position), stride * params.inner, team_address(team, max(team.length, 1u) - 1u));
}
