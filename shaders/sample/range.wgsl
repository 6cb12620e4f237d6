// The range of a bucket's codes.

#import sample/buckets

var<storage, read> splitters: array<Splitter>;

// The high word of the code of a float's zero, or one more.
const MIDDLE = 0x80000000u;

// The greatest high word, the least inverted, and the least distance from MIDDLE inverted. Then the
// low words that go with the first two.
var<workgroup> extremes: array<atomic<u32>, 5>;

struct Range {
    low: Key,
    high: Key,
    // Floats of both signs leave most codes around zero unused. This many high words are cut out.
    gap: u32,
}

fn spans_zero(low: Key, high: Key) -> bool { return FLOAT & ((high_word(low) ^ high_word(high)) >= MIDDLE); }

// Keeps the order of the range's codes, and starts at 0.
fn offset_in(range: Range, code: Key) -> Key {
    let borrow = u32(low_word(code) < low_word(range.low));
    let gap = select(0u, range.gap, FLOAT & (high_word(code) >= MIDDLE));
    return key_of(low_word(code) - low_word(range.low), high_word(code) - high_word(range.low) - borrow - gap);
}

// How many bits its offsets have.
fn bits_of(range: Range) -> u32 {
    let last = offset_in(range, range.high);
    let has_high = high_word(last) != 0u;
    return select(32u, 32u * KEY_WORDS, has_high) - countLeadingZeros(select(low_word(last), high_word(last), has_high));
}

// The first `size` codes are the bucket's, with the last repeated up to a multiple of THREADS.
fn measured_range(codes: array<Key, ITEMS>, size: u32) -> Range {
    var low = codes[0];
    var high = codes[0];
    var nearest = ALL;
    @unroll for (var item = 0u; item < ITEMS; item++) {
        let code = select(codes[0], codes[item], item * THREADS < size);
        low = select(low, code, less(code, low));
        high = select(high, code, less(high, code));
        nearest = min(nearest, high_word(code) ^ select(MIDDLE - 1u, MIDDLE, high_word(code) >= MIDDLE));
    }
    atomicMax(&extremes[0], high_word(high));
    atomicMax(&extremes[1], ~high_word(low));
    atomicMax(&extremes[2], ~nearest);
    workgroupBarrier();
    let tops = vec2(atomicLoad(&extremes[0]), ~atomicLoad(&extremes[1]));
    if WIDE {
        atomicMax(&extremes[3], select(0u, low_word(high), high_word(high) == tops.x));
        atomicMax(&extremes[4], select(0u, ~low_word(low), high_word(low) == tops.y));
        workgroupBarrier();
    }
    high = key_of(atomicLoad(&extremes[3]), tops.x);
    low = key_of(~atomicLoad(&extremes[4]), tops.y);
    // The codes of one exponent stay, so that the keys on the two sides do not meet in a bin.
    let kept = params.infinity & (0u - params.infinity);
    let gap = max(2u * ~atomicLoad(&extremes[2]), kept) - kept;
    return Range(low, high, select(0u, gap & params.mask_high, spans_zero(low, high)));
}

fn is_outermost(bucket: u32) -> bool { return (bucket == 0u) | (bucket == BUCKETS - 1u); }

fn has_one_code(bucket: u32) -> bool { return !is_outermost(bucket) & same(splitters[bucket].code, splitters[min(bucket + 1u, BUCKETS - 1u)].code); }

// The splitters bound most buckets closely enough. Every thread must call this.
fn range_of(bucket: u32, codes: array<Key, ITEMS>, size: u32) -> Range {
    var range = Range(splitters[bucket].code, splitters[min(bucket + 1u, BUCKETS - 1u)].code, 0u);
    if is_outermost(bucket) | spans_zero(range.low, range.high) {
        range = measured_range(codes, size);
    }
    return range;
}
