// Writes the ranges that `ties.wgsl` describes, with a thread for each span.

#import ties/ties

struct Params {
    // How many spans `bounds` has room for.
    capacity: u32,
}

var<storage, read> keys_in: array<Key>;
var<storage, read> stand_ins: array<u32>;

// How many keys beside the one at `at` tie with it, up to `most`. Most ties are short, so the steps
// grow until one goes too far, and then shrink.
fn tied_beside(at: u32, direction: u32, most: u32) -> u32 {
    let own = stand_in_at(at);
    var reached = 0u;
    var grows = true;
    for (var stride = 1u; stride > 0u; stride = select(stride >> 1u, stride << 1u, grows)) {
        let next = reached + stride;
        let ties = (next <= most) & (stand_in_at(at + min(next, most) * direction) == own);
        reached = select(reached, next, ties);
        grows &= ties;
    }
    return reached;
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let spans = open_ties();
    for (var id = grid.workgroup.x * THREADS + thread; id <= params.capacity; id += grid.workgroups.x * THREADS) {
        var start = params.rows * dense_length();
        var end = start;
        var is_due = false;
        if id < spans {
            let span = span_at(id, params.span);
            let at = span.row.start + span.first;
            start = at - tied_beside(at, ALL, min(span.first, params.span));
            end = at + 1u + tied_beside(at, 1u, span.row.length - 1u - span.first);
            // A tie belongs to the first span that starts in it.
            is_due = at - start < params.span && end - start > 1u;
        }
        if id > 0u {
            bounds[4u * id - 1u] = start;
        }
        if id < params.capacity {
            bounds[4u * id] = start;
            bounds[4u * id + 1u] = select(start, end, is_due);
            bounds[4u * id + 2u] = end;
        }
    }
}
