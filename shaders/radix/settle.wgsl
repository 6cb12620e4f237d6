// Makes the ranks stable, whatever order the atomics behind them landed in. They are stable exactly
// if the tags rise through the tile, and only one warp's tags with one digit, a run, can fail to.

#import common/scan

// No word is left for the verdict, so it borrows a spare bit of the first tag.
const UNSETTLED = 1u << 23u;

fn tag_at(at: u32) -> u32 { return word(at) & ~UNSETTLED; }

// Sorting a run leaves this the same at each of its places.
fn run_at(at: u32) -> u32 {
    let tag = tag_at(at);
    return (tag & 0xff000000u) | ((tag & 0xffffu) / (32u * ITEMS));
}

// A Shell sort. It keeps the verdict set, for the threads that have yet to read it.
fn sort_run(start: u32) {
    var end = start + 1u;
    while end < TILE && run_at(min(end, TILE - 1u)) == run_at(start) {
        end++;
    }
    for (var gap = 121u; gap > 0u; gap /= 3u) {
        for (var next = start + gap; next < end; next++) {
            let tag = tag_at(next);
            var hole = next;
            for (; hole >= start + gap && tag_at(max(hole, gap) - gap) > tag; hole -= gap) {
                set_word(hole, word(hole - gap) | UNSETTLED);
            }
            set_word(hole, tag | UNSETTLED);
        }
    }
}

fn settle_tags(thread: u32) {
    let first = min(thread, THREADS - 1u) * ITEMS;
    var previous = word(max(first, 1u) - 1u);
    var rising = true;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let tag = atomicLoad(&words[first + item]);
        rising &= previous <= tag;
        previous = tag;
    }
    if !rising {
        atomicOr(&words[0], UNSETTLED);
    }
    workgroupBarrier();
    if (word(0u) & UNSETTLED) != 0u {
        for (var at = first; at < first + ITEMS; at++) {
            if at == 0u || run_at(at) != run_at(max(at, 1u) - 1u) {
                sort_run(at);
            }
        }
    }
    workgroupBarrier();
}
