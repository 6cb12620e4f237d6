// Sorts codes in workgroup memory: each thread sorts its own, and then teams merge.

#import merge/runs

// Whether codes have at most 16 bits.
override NARROW: bool;

// With one code a thread, it is quicker to compare each with this many others than to merge them.
@export const COMPARED_RUN = 32u;
// The threads whose codes are sorted before any merge.
const FIRST_RUN = select(1u, COMPARED_RUN, ITEMS == 1u);

var<workgroup> run_sources: array<u32, select(1u, THREADS, ITEMS == 1u)>;

// The cell that each of the thread's codes was loaded into. A NARROW code carries that
// in its low half instead.
var<private> origins: array<u32, ITEMS>;

fn order_neighbours(at: u32) {
    let code = codes[at];
    if NARROW {
        codes[at] = min(code, codes[at + 1u]);
        codes[at + 1u] = max(code, codes[at + 1u]);
    } else {
        let swap = less(codes[at + 1u], code);
        let origin = origins[at];
        codes[at] = select(code, codes[at + 1u], swap);
        origins[at] = select(origin, origins[at + 1u], swap);
        codes[at + 1u] = select(codes[at + 1u], code, swap);
        origins[at + 1u] = select(origins[at + 1u], origin, swap);
    }
}

// Only neighbours swap, so ties keep their order, and padding stays behind real keys.
fn sort_in_thread() {
    @unroll for (var round = 0u; round < ITEMS; round++) {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if ((item ^ round) & 1u) == 0u && item + 1u < ITEMS {
                order_neighbours(item);
            }
        }
    }
}

// The cell whose code goes to the thread's place, when the runs of FIRST_RUN cells are sorted.
// Every thread must call this.
fn source_in_run(own: u32, member: u32, team_end: u32) -> u32 {
    let start = own - remainder(member, FIRST_RUN);
    var place = start;
    for (var at = 0u; at < FIRST_RUN; at++) {
        let other = cells[min(start + at, TILE - 1u)];
        place += u32((start + at < team_end) & (less(other, cells[own]) | (same(other, cells[own]) & (start + at < own))));
    }
    if own < team_end {
        run_sources[place] = own;
    }
    workgroupBarrier();
    return run_sources[own];
}

// Sorts the `length` codes of each team, and leaves their origins in the cells.
fn sort_cells(threads: u32, length: u32, thread: u32) {
    let own = min(thread, THREADS - 1u) * ITEMS;
    let member = thread % threads;
    let team_start = own - member * ITEMS;
    let team_end = team_start + length;
    let busy = own < team_end;
    var first = own;
    if ITEMS == 1u {
        first = source_in_run(own, member, team_end);
    }
    if busy {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            codes[item] = select(bits_from(0u), cells[first + item], own + item < team_end);
            origins[item] = first + item;
            codes[item] |= key_of(0u, select(0u, first + item, NARROW));
        }
        sort_in_thread();
    }
    if ITEMS == 1u {
        workgroupBarrier();
    }
    for (var run = FIRST_RUN; run < threads; run *= 2u) {
        if busy {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                cells[own + item] = codes[item];
            }
        }
        workgroupBarrier();
        if busy {
            let diagonal = (member & (2u * run - 1u)) * ITEMS;
            let start = own - diagonal;
            merge_runs(start, min(start + run * ITEMS, team_end), min(start + 2u * run * ITEMS, team_end), diagonal);
        }
        workgroupBarrier();
        if NARROW {
            continue;
        }
        if busy {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                cells[own + item] = key_of(0u, origins[item]);
            }
        }
        workgroupBarrier();
        if busy {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                origins[item] = take_word(sources[item]);
            }
        }
        workgroupBarrier();
    }
    if busy {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            cells[own + item] = key_of(0u, select(origins[item], high_word(codes[item]) & 0xffffu, NARROW));
        }
    }
}
