// Places the keys of a bucket by one counting pass over the top bits of its range. That leaves about
// one key in a bin, and a second pass spreads repeats. A bucket that is too large, or in which
// different keys crowd a bin, is left to `merge.wgsl`.

#import sample/bins
#import sample/pieces
#import sample/range

struct Params {
    // The lowest bit that a code can have set.
    low_bit: u32,
}

// For each bucket, whether it is done.
var<storage, read_write> sorted: array<u32>;

const BIN_BITS = countTrailingZeros(BINS);
const INDEX_BITS = 32u - countLeadingZeros(TILE - 1u);
// Ranking the keys of a bin takes quadratic time. So a full bin is split, and if that leaves too full
// a part, merging is faster.
const FULL_BIN = 8u;
const FULLEST_PART = 64u;

var<workgroup> findings: array<atomic<u32>, 3>;

const NOTHING = 0u;
const FULL_BINS = 1u;
const HOPELESS = 2u;

var<private> tags: array<Key, ITEMS>;
var<private> bins: array<u32, ITEMS>;

// Keys in one bin share their top bits, which makes room for the index that breaks their ties.
fn tag_of(offset: Key, index: u32) -> Key {
    let carried = select(index, low_word(offset) >> (32u - INDEX_BITS), WIDE);
    return key_of((low_word(offset) << INDEX_BITS) | index, (high_word(offset) << INDEX_BITS) | carried);
}

// After the next barrier, every thread knows whether any had this finding.
fn report(finding: u32, is_found: bool) { atomicStore(&findings[select(NOTHING, finding, is_found)], 1u); }
fn was_found(finding: u32) -> bool { return atomicLoad(&findings[finding]) != 0u; }

// Sorts the tags into `cells` by bin. Every thread must call this.
fn fill_bins(bucket: u32, size: u32, thread: u32) {
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS < size {
            tags[item] = encode(keys[item]);
        }
    }
    let range = range_of(bucket, tags, size);
    let range_bits = max(bits_of(range), params.low_bit);
    let shift = max(range_bits, params.low_bit + BIN_BITS) - BIN_BITS;
    // If the range has fewer codes than there are bins, the top bits of the index spread its repeats.
    let index_bits = bit_width(size - 1u);
    let spare_bits = min(BIN_BITS + shift - range_bits, index_bits);
    var latest = 0u;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS < size {
            let index = item * THREADS + thread;
            let offset = offset_in(range, tags[item]);
            let bin = (shifted_down(offset, shift) << spare_bits) | (index >> (index_bits - spare_bits));
            tags[item] = tag_of(offset, index);
            bins[item] = bin_word(select(thread, bin, index < size));
            places[item] = atomicAdd(&words[bins[item]], u32(index < size));
            latest = max(latest, places[item]);
        }
    }
    report(FULL_BINS, latest >= FULL_BIN);
    // The bins of too wide a range leave more bits open than a tag has room for.
    report(HOPELESS, shift > max(32u * KEY_WORDS - INDEX_BITS, params.low_bit));
    scan_bins(WITH_STARTS, true, thread);
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < size {
            bins[item] = word(bins[item]);
            cells[start_of(bins[item]) + places[item]] = tags[item];
        }
    }
    workgroupBarrier();
}

// The counters for the parts of a full bin: the first, and how many. Each stands for 2^`scale` cells.
fn parts_of(bin: u32, scale: u32) -> vec2<u32> {
    let first = (start_of(bin) + (1u << scale) - 1u) >> scale;
    return vec2(first, ((start_of(bin) + count_of(bin)) >> scale) - first);
}

// A full bin mostly holds repeats of one code. This splits it into parts: the keys that tie with its
// first are spread by their indices, and the others go to the two ends. Every thread must call this.
fn split_full_bins(is_needed: bool, size: u32, thread: u32) {
    let index_bits = bit_width(size - 1u);
    let scale = bit_width((size - 1u) >> BIN_BITS);
    let any_index = tag_of(Key(), (1u << INDEX_BITS) - 1u);
    if is_needed {
        clear_bins(thread);
    }
    workgroupBarrier();
    if is_needed {
        var latest = 0u;
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if item * THREADS < size {
                let index = item * THREADS + thread;
                let is_split = (index < size) & (count_of(bins[item]) >= FULL_BIN);
                let own = parts_of(bins[item], scale);
                let first = cells[min(start_of(bins[item]), TILE)] | any_index;
                let tied = select((index * own.y) >> index_bits, 0u, less(tags[item] | any_index, first));
                let part = bin_word(select(thread, own.x + select(tied, own.y - 1u, less(first, tags[item])), is_split));
                let arrival = atomicAdd(&words[part], u32(is_split));
                // An array more would spill registers on Mali.
                places[item] = (part << 16u) | arrival;
                latest = max(latest, arrival);
            }
        }
        report(HOPELESS, latest >= FULLEST_PART);
    }
    scan_bins(WITH_STARTS, is_needed, thread);
    if is_needed {
        @unroll for (var item = 0u; item < ITEMS; item++) {
            if (item * THREADS + thread < size) & (count_of(bins[item]) >= FULL_BIN) {
                let earlier = start_of(word(bin_word(parts_of(bins[item], scale).x)));
                bins[item] = word(places[item] >> 16u) + (start_of(bins[item]) - earlier) * WITH_STARTS;
                cells[start_of(bins[item]) + (places[item] & 0xffffu)] = tags[item];
            }
        }
    }
    workgroupBarrier();
}

fn place_in_bin(bin: u32, tag: Key) -> u32 {
    var place = start_of(bin);
    for (var seen = 0u; seen < count_of(bin); seen += WINDOW) {
        let first = min(start_of(bin) + seen, TILE);
        for (var at = 0u; at < WINDOW; at++) {
            place += u32(less(cells[first + at], tag) & (at < count_of(bin) - seen));
        }
    }
    return place;
}

// Returns how many keys it has placed: all or none. Every thread must call this.
fn count_places(bucket: u32, size: u32, thread: u32) -> u32 {
    fill_bins(bucket, size, thread);
    split_full_bins(was_found(FULL_BINS), size, thread);
    let placed = select(size, 0u, was_found(HOPELESS));
    @unroll for (var item = 0u; item < ITEMS; item++) {
        if item * THREADS + thread < placed {
            places[item] = place_in_bin(bins[item], tags[item]);
        }
    }
    return placed;
}

fn destination_of(bucket: Bucket, place: u32) -> u32 { return bucket.start + place; }

fn sort_bucket(number: u32, thread: u32) {
    let bucket = bucket_at(number);
    let piece = own_piece(number, thread);
    var placed = 0u;
    if (bucket.size > 0u) & (bucket.size <= TILE) {
        gather(piece, bucket.size, thread);
        if has_one_code(number) {
            keep_places(thread);
            placed = bucket.size;
        } else {
            placed = count_places(number, bucket.size, thread);
        }
        store(bucket, placed, thread);
    }
    if thread == 0u {
        sorted[number] = u32(placed == bucket.size);
    }
}
