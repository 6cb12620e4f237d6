// Reads a span in tiles of 4, 8 or 16 keys a thread.

#import common/load
#import select/pivot

// The words that hold the thread's keys.
var<private> loaded: array<Key, ITEMS>;
// Where that tile starts. A row of one tile is loaded only once, but for large workgroups, which
// lose more by the registers that this takes.
var<private> loaded_from = ALL;

// 16-bit floats are encoded two at a time, and their codes kept here.
const PAIRED = FLOAT && STORED_BITS == 16u;
var<private> pairs: array<u32, ITEMS>;

// Multiplying by this copies 16 bits into both halves of a word.
const BOTH = 0x10001u;

// `encode` for both halves of a word, unless they are NaN.
fn encode_numbers(word: u32) -> u32 {
    let negative = (word >> 15u) & BOTH;
    let biased = (word ^ ((negative * 0xffffu) | 0x80008000u)) + negative * (1u + params.negative_zero);
    return (biased ^ (((params.flip_high >> 16u) ^ 0x8000u) * BOTH)) & ((params.mask_high >> 16u) * BOTH);
}

// The top bit of each half says whether it is NaN.
fn nan_flags(word: u32) -> u32 { return (word & 0x7fff7fffu) + (0x7fffu - (params.infinity >> 16u)) * BOTH; }

fn encode_pairs() {
    var flags = 0u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if 2u * item < ITEMS {
            pairs[item] = encode_numbers(high_word(loaded[item]));
            flags |= nan_flags(high_word(loaded[item]));
        }
    }
    // NaNs are rare, and would be half of the work.
    if (flags & 0x80008000u) != 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if 2u * item < ITEMS {
                let nans = ((nan_flags(high_word(loaded[item])) >> 15u) & BOTH) * 0xffffu;
                pairs[item] = (pairs[item] & ~nans) | (((params.nan_high >> 16u) * BOTH) & nans);
            }
        }
    }
}

// Each warp takes 32 * ITEMS neighbouring keys. Those that share a word go to one thread.
fn position_of(item: u32, thread: u32) -> u32 {
    return (thread & ~31u) * ITEMS + ((thread & 31u) + quotient(item, PER_WORD) * 32u) * PER_WORD + remainder(item, PER_WORD);
}

fn load_words(start: u32, length: u32, first: u32) {
    let first_word = quotient(start + first, PER_WORD);
    let last_word = quotient(start + length - 1u, PER_WORD);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * PER_WORD < ITEMS {
            loaded[item] = keys_in[min(first_word + item * 32u, last_word)];
        }
    }
    // A row that starts inside a word takes the rest of each word from the next.
    let skipped = remainder(start, PER_WORD) * STORED_BITS;
    if skipped != 0u {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if item * PER_WORD < ITEMS {
                let next = keys_in[min(first_word + item * 32u + 1u, last_word)];
                loaded[item] = key_of(0u, (high_word(loaded[item]) >> skipped) | (high_word(next) << (32u - skipped)));
            }
        }
    }
    if PAIRED {
        encode_pairs();
    }
}

// Returns a bit for each of the thread's keys that is within `length`.
fn load_tile(start: u32, length: u32, thread: u32) -> u32 {
    let first = position_of(0u, thread);
    if THREADS > 128u || start != loaded_from {
        load_words(start, length, first);
        loaded_from = start;
    }
    let left = max(length, first) - first;
    let present = quotient(left, 32u * PER_WORD) * PER_WORD + min(remainder(left, 32u * PER_WORD), PER_WORD);
    return (1u << min(present, ITEMS)) - 1u;
}

fn key_at(item: u32) -> Key { return key_in_word(loaded[quotient(item, PER_WORD)], remainder(item, PER_WORD)); }

// A paired code may have its neighbour in the low half, which no digit or pivot reaches.
fn code_at(item: u32) -> Key {
    if PAIRED {
        return key_of(0u, pairs[item >> 1u] << (16u - (item & 1u) * 16u));
    }
    return encode(key_at(item));
}

// A cheap test that spares most threads `classify_tile` when the pivot's rank is low.
fn are_all_above(pivot: Pivot) -> bool {
    var lowest = code_at(0u);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        lowest = select(lowest, code_at(item), less(code_at(item), lowest));
    }
    return less(pivot.prefix | ~pivot.known, lowest);
}

// A bit for each of the thread's keys that is below the pivot, and above those for each candidate.
fn classify_tile(present: u32, pivot: Pivot) -> u32 {
    let highest = pivot.prefix | ~pivot.known;
    var below = 0u;
    var above = 0u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        below |= select(0u, 1u << item, less(code_at(item), pivot.prefix));
        above |= select(0u, 1u << item, less(highest, code_at(item)));
    }
    return (below & present) | ((present & ~below & ~above) << 16u);
}
