// Copies elements of any width, through the indices in `payload_in` if there are some, and packs
// widened keys. A thread makes a whole word, because narrow neighbours share one.

@group(0) @binding(5) var<storage, read_write> validity: array<u32>;

fn source_of(element: u32) -> u32 {
    if params.payload == NO_PAYLOAD {
        return element;
    }
    return payload_in[element];
}

// Nulls tie with each other, so they all become 0.
fn is_null(source: u32) -> bool {
    return params.mode == GATHER_NULLABLE && ((validity[source >> 2u] >> ((source & 3u) * 8u)) & 0xffu) == 0u;
}

fn wide_word(at: u32) -> u32 {
    const WORDS = max(BITS / 32u, 1u);
    let source = source_of(quotient(at, WORDS));
    return select(keys_in[source * WORDS + remainder(at, WORDS)], 0u, is_null(source));
}

fn narrow_word(at: u32, elements: u32) -> u32 {
    const WIDTH = min(BITS, 16u);
    const PER_WORD = 32u / WIDTH;
    var packed = 0u;
    for (var part = 0u; part < PER_WORD; part++) {
        let source = source_of(min(at * PER_WORD + part, elements - 1u));
        var bits: u32;
        if params.mode == GATHER_WIDENED {
            bits = keys_in[source] >> (32u - WIDTH);
        } else {
            bits = (keys_in[quotient(source, PER_WORD)] >> (remainder(source, PER_WORD) * WIDTH)) & ((1u << WIDTH) - 1u);
        }
        if params.mode == GATHER_FLAGS {
            bits = min(bits, 1u);
        }
        packed |= select(bits, 0u, is_null(source)) << (part * WIDTH);
    }
    let count = elements - at * PER_WORD;
    if count < PER_WORD {
        let past_the_end = ALL << (count * WIDTH);
        packed = (packed & ~past_the_end) | (keys_out[at] & past_the_end);
    }
    return packed;
}

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let elements = select(params.total, dense_length(), params.counted != 0u);
    let words = div_ceil(elements * (BITS / 8u), 4u);
    for (var at = place.workgroup.x * THREADS + thread; at < words; at += place.workgroups.x * THREADS) {
        if BITS >= 32u {
            keys_out[at] = wide_word(at);
        } else {
            keys_out[at] = narrow_word(at, elements);
        }
    }
}
