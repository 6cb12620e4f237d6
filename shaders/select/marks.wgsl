// Places the keys of a span around a known pivot. The kernel's scan must leave the first
// 2 * THREADS words to this file: each thread's marks, and their prefix sum.

#import common/scan
#import select/result
#import select/tile

const PREFIXES_AT = THREADS;

// Each 512 keys have 16 words that mark those below the pivot, and 16 more for the candidates.
fn marks_of(position: u32) -> u32 { return (position >> 9u) * 32u + ((position >> 5u) & 15u); }

// How many keys below and candidates come before a position in the tile.
fn marks_before(position: u32) -> vec2<u32> {
    let at = min(marks_of(position), THREADS - 17u);
    let earlier = (1u << (position & 31u)) - 1u;
    let below = (atomicLoad(&words[PREFIXES_AT + at]) & 0xffffu) + countOneBits(atomicLoad(&words[at]) & earlier);
    let candidates = (atomicLoad(&words[PREFIXES_AT + at + 16u]) >> 16u) + countOneBits(atomicLoad(&words[at + 16u]) & earlier);
    return vec2(below, candidates);
}

// Writes the span's keys in input order. `first_before` counts the row's earlier spans.
// Threads mark their keys in a bitmap of the tile, and one scan counts the marks.
fn place_span(span: Span, pivot: Pivot, first_before: vec2<u32>, thread: u32) {
    let start = output_start(span.row);
    let lane = thread & 31u;
    var before = first_before;
    for (var first = span.first; first < span.first + span.length; first += TILE) {
        let present = load_tile(span.row.start + first, span.first + span.length - first, thread);
        if first > span.first {
            workgroupBarrier();
        }
        set_word(thread, 0u);
        workgroupBarrier();
        var kinds = 0u;
        if !TOP || !are_all_above(pivot) {
            kinds = classify_tile(present, pivot);
        }
        if TOP && before.y > pivot.rank {
            kinds &= 0xffffu;
        }
        // Lanes start at different bits, so that few meet at one word.
        for (var bits = (kinds >> lane) | ((kinds << 1u) << (31u - lane)); bits != 0u; bits &= bits - 1u) {
            let bit = (lowest_bit(bits) + lane) & 31u;
            let position = position_of(bit & 15u, thread);
            atomicOr(&words[marks_of(position) + (bit & 16u)], 1u << (position & 31u));
        }
        workgroupBarrier();
        set_word(PREFIXES_AT + thread, scan_exclusive(countOneBits(word(thread)) << (thread & 16u), thread));
        workgroupBarrier();
        if TOP {
            // Winners are few, so they are visited by bit and read again.
            for (var bits = kinds; bits != 0u; bits &= bits - 1u) {
                let bit = lowest_bit(bits);
                let position = position_of(bit & 15u, thread);
                let destination = destination_of(0u, before + marks_before(position), pivot, bit <= 15u, bit >= 16u);
                if destination != ALL {
                    write_result(start + destination, load_key(span.row.start + first + position), first + position);
                }
            }
        } else {
            @unroll for (var item = 0u; item < ITEMS; item++) {
                let position = position_of(item, thread);
                let below = (kinds & (1u << item)) != 0u;
                let candidate = (kinds & (0x10000u << item)) != 0u;
                let destination = destination_of(first + position, before + marks_before(position), pivot, below, candidate);
                if (present & (1u << item)) != 0u {
                    write_result(start + destination, key_at(item), first + position);
                }
            }
        }
        before += unpacked(scan_total);
    }
    workgroupBarrier();
}
