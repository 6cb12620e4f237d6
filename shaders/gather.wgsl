// Copies elements of any width, and packs narrow ones. A thread makes a whole word, because narrow
// neighbours share one.

#import rows/rows

override BITS: u32;

struct Params {
    // Whether `addresses` says where each element comes from.
    indirect: u32,
    // Whether each narrow element has a word of its own, and is in its top bits.
    widened: u32,
}

var<storage, read_write> elements_in: array<u32>;
var<storage, read_write> addresses: array<u32>;
var<storage, read_write> elements_out: array<u32>;

fn source_of(element: u32) -> u32 {
    if params.indirect == 0u {
        return element;
    }
    return addresses[element];
}

fn wide_word(at: u32) -> u32 {
    const WORDS = max(BITS / 32u, 1u);
    let source = source_of(quotient(at, WORDS));
    return elements_in[source * WORDS + remainder(at, WORDS)];
}

fn narrow_word(at: u32, elements: u32) -> u32 {
    const WIDTH = min(BITS, 16u);
    const PER_WORD = 32u / WIDTH;
    var packed = 0u;
    for (var part = 0u; part < PER_WORD; part++) {
        let source = source_of(min(at * PER_WORD + part, elements - 1u));
        var bits: u32;
        if params.widened != 0u {
            bits = elements_in[source] >> (32u - WIDTH);
        } else {
            bits = (elements_in[quotient(source, PER_WORD)] >> (remainder(source, PER_WORD) * WIDTH)) & ((1u << WIDTH) - 1u);
        }
        packed |= bits << (part * WIDTH);
    }
    let count = elements - at * PER_WORD;
    if count < PER_WORD {
        let past_the_end = ALL << (count * WIDTH);
        packed = (packed & ~past_the_end) | (elements_out[at] & past_the_end);
    }
    return packed;
}

@compute @workgroup_size(THREADS)
fn main(grid: Grid, @builtin(local_invocation_index) thread: u32) {
    let elements = select(params.total, dense_length(), params.counted != 0u);
    let words = div_ceil(elements * (BITS / 8u), 4u);
    for (var at = grid.workgroup.x * THREADS + thread; at < words; at += grid.workgroups.x * THREADS) {
        if BITS >= 32u {
            elements_out[at] = wide_word(at);
        } else {
            elements_out[at] = narrow_word(at, elements);
        }
    }
}
