// Sorts codes in workgroup memory: each thread sorts its own, and then teams merge.

#import merge/runs

// Whether codes have at most 16 bits.
override NARROW: bool;

// The cell that each of the thread's codes was loaded into. A NARROW code carries that
// in its low half instead.
var<private> origins: array<u32, ITEMS>;

fn order_neighbours(at: u32) {
    let code = codes[at];
    if NARROW {
        codes[at] = min(code, codes[at + 1u]);
        codes[at + 1u] = max(code, codes[at + 1u]);
        return;
    }
    let swap = less(codes[at + 1u], code);
    let origin = origins[at];
    codes[at] = select(code, codes[at + 1u], swap);
    origins[at] = select(origin, origins[at + 1u], swap);
    codes[at + 1u] = select(codes[at + 1u], code, swap);
    origins[at + 1u] = select(origins[at + 1u], origin, swap);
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

// Sorts the `length` codes of each team, and leaves their origins in the cells.
fn sort_cells(threads: u32, length: u32, thread: u32) {
    let own = min(thread, THREADS - 1u) * ITEMS;
    let member = thread % threads;
    let team_start = own - member * ITEMS;
    let team_end = team_start + length;
    let busy = own < team_end;
    if busy {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            codes[item] = select(bits_from(0u), cells[own + item], own + item < team_end);
            origins[item] = own + item;
            codes[item] |= key_of(0u, select(0u, own + item, NARROW));
        }
        sort_in_thread();
    }
    for (var run = 1u; run < threads; run *= 2u) {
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
