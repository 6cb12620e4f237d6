// What the three ways of ranking share. Each supplies `rank_digits`, which gives every key the
// counter word that it saw, and the entry point, which calls the kernel's `sort_tiles`.
//
// Every warp, 32 neighbouring threads, has a 16-bit counter for each digit, two warps to a word. The counters
// share `words` with the tile, which comes in once they are no longer needed.

#import common/load
#import common/scan
#import radix/digit_of
#import radix/rank_arrival if RANKING_ARRIVAL
#import radix/rank_ballots if RANKING_BALLOTS
#import radix/rank_masks if RANKING_MASKS

override RANKING_ARRIVAL: bool;
override RANKING_BALLOTS: bool;
override RANKING_MASKS: bool;
override WRITES_PAYLOAD: bool;

const WARP_PAIRS = THREADS / 64u;
const COUNTER_WORDS = WARP_PAIRS * RADIX;
const SCAN_AT = COUNTER_WORDS + MASK_WORDS;
const WORDS = max(TILE, SCAN_AT + SCAN_WORDS);

// For each digit, its run's address in the output less the run's position in the tile.
var<workgroup> bases: array<u32, RADIX>;

// What `rank_digits` gave.
var<private> seen: array<u32, ITEMS>;

// A culled key adds 0 to its lane's counter, which needs no branch and meets no other culled key.
fn column_of(digit: u32, thread: u32) -> u32 { return select(digit, thread & 31u, is_culled(digit)); }
fn counter_of(digit: u32, thread: u32) -> u32 { return (thread >> 6u) * RADIX + column_of(digit, thread); }
fn counter_shift(thread: u32) -> u32 { return (thread & 32u) >> 1u; }
fn counter_unit(thread: u32) -> u32 { return 1u << counter_shift(thread); }
fn increment_of(digit: u32, thread: u32) -> u32 { return select(counter_unit(thread), 0u, is_culled(digit)); }

// Lanes that run together hold neighbouring keys, so that ranking in order of item keeps ties.
// `lanes` is how many of a warp's threads do: 32, or the size of a narrower subgroup.
fn first_position(thread: u32, lanes: u32) -> u32 {
    let lane = thread & (lanes - 1u);
    return (thread - lane) * ITEMS + lane;
}

// Turns each count into the position where that warp's keys with that digit start, and returns
// where the thread's own digits start, and where the last of them ends.
fn scan_counters(thread: u32) -> array<u32, DIGITS_PER_THREAD + 1u> {
    let has_digits = thread < RADIX;
    let first_digit = min(thread, RADIX / DIGITS_PER_THREAD - 1u) * DIGITS_PER_THREAD;
    var sum = 0u;
    if has_digits {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            for (var pair = 0u; pair < WARP_PAIRS; pair++) {
                sum += atomicLoad(&words[pair * RADIX + first_digit + own]);
            }
        }
    }
    sum = scan_exclusive((sum & 0xffffu) + (sum >> 16u), thread);
    var starts: array<u32, DIGITS_PER_THREAD + 1u>;
    if has_digits {
        for (var own = 0u; own < DIGITS_PER_THREAD; own++) {
            starts[own] = sum;
            for (var pair = 0u; pair < WARP_PAIRS; pair++) {
                let counter = pair * RADIX + first_digit + own;
                let both = atomicLoad(&words[counter]);
                atomicStore(&words[counter], sum * 0x10001u + (both << 16u));
                sum += (both & 0xffffu) + (both >> 16u);
            }
        }
    }
    starts[DIGITS_PER_THREAD] = sum;
    return starts;
}

// Returns where the thread's own digits start in the tile. `scan_total` is then the number of keys
// that are not culled.
fn rank_tile(digits: array<u32, ITEMS>, thread: u32, lanes: u32) -> array<u32, DIGITS_PER_THREAD + 1u> {
    for (var at = 0u; at < SCAN_AT / THREADS; at++) {
        atomicStore(&words[at * THREADS + min(thread, THREADS - 1u)], 0u);
    }
    workgroupBarrier();
    seen = rank_digits(digits, thread, lanes);
    workgroupBarrier();
    return scan_counters(thread);
}

// Leaves the ranked tile's tags in `words`, in order. A tag has a key's digit in its top byte, and
// its position in the tile in its low half.
fn place_tags(digits: array<u32, ITEMS>, thread: u32, lanes: u32) {
    var ranks: array<u32, ITEMS>;
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let first = atomicLoad(&words[counter_of(digits[item], thread)]);
        ranks[item] = ((seen[item] + first) >> counter_shift(thread)) & 0xffffu;
    }
    workgroupBarrier();
    // The greatest tag fills the places that culled keys leave, of which the last is always one.
    const FILLER = (LAST_DIGIT << 24u) + TILE - 1u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let tag = (digits[item] << 24u) + first_position(thread, lanes) + item * lanes;
        set_word(select(ranks[item], TILE - 1u, is_culled(digits[item])), select(tag, FILLER, is_culled(digits[item])));
    }
    if CULLS {
        for (var at = scan_total + thread; at < TILE; at += THREADS) {
            set_word(at, FILLER);
        }
    }
    workgroupBarrier();
    settle_tags(thread);
}

fn digits_of(keys: array<Key, ITEMS>, items: Items, shift: u32, full: bool) -> array<u32, ITEMS> {
    var digits: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        digits[item] = digit_of(keys[item], shift);
    }
    if !full {
        // Padding is culled, or else comes last and has the last digit, so it stays past the end.
        @unroll for (var item = 0u; item < ITEMS; item++) {
            digits[item] = select(select(LAST_DIGIT, CULLED, CULLS), digits[item], items.first + item * items.stride <= items.last);
        }
    }
    return digits;
}

// Takes the thread's words in input order, and gives back those that its tags name.
fn reordered(values: array<u32, ITEMS>, tags: array<u32, ITEMS>, position: u32, lanes: u32) -> array<u32, ITEMS> {
    workgroupBarrier();
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if lanes == 32u {
            atomicStore(&words[min(position, TILE - 1u - (ITEMS - 1u) * 32u) + item * 32u], values[item]);
        } else {
            set_word(position + item * lanes, values[item]);
        }
    }
    workgroupBarrier();
    var moved: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        moved[item] = word(tags[item] & 0xffffu);
    }
    return moved;
}

fn reordered_keys(keys: array<Key, ITEMS>, tags: array<u32, ITEMS>, position: u32, lanes: u32) -> array<Key, ITEMS> {
    var highs: array<u32, ITEMS>;
    var lows: array<u32, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        highs[item] = high_word(keys[item]);
        lows[item] = low_word(keys[item]);
    }
    highs = reordered(highs, tags, position, lanes);
    if KEY_WORDS == 2u {
        lows = reordered(lows, tags, position, lanes);
    }
    var moved: array<Key, ITEMS>;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        moved[item] = key_of(lows[item], highs[item]);
    }
    return moved;
}
