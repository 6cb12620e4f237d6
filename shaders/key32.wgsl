// Keys of 8, 16 or 32 bits, aligned to the top of a word. `key64.wgsl` has the same functions.
// A key is raw bits; its code is the unsigned number that sorts where it should (`encoding.rs`).

alias Key = u32;
const KEY_WORDS = 1u;

fn key_of(low: u32, high: u32) -> Key { return high; }
fn high_word(key: Key) -> u32 { return key; }
fn low_word(key: Key) -> u32 { return 0u; }

fn less(a: Key, b: Key) -> bool { return a < b; }
fn same(a: Key, b: Key) -> bool { return a == b; }

fn shifted_down(code: Key, shift: u32) -> u32 { return code >> shift; }
fn shifted_up(bits: u32, shift: u32) -> Key { return bits << shift; }
fn bits_from(shift: u32) -> Key { return ALL << shift; }

// `shifted_down` for a digit that lies within one word.
fn aligned_digit(code: Key, shift: u32) -> u32 { return code >> shift; }

fn is_nan(key: Key) -> bool { return FLOAT && (key & 0x7fffffffu) > params.infinity; }

// Turns a float's sign and magnitude into two's complement.
fn as_integer(key: Key) -> Key {
    let magnitude = key & 0x7fffffffu;
    return select(key, params.negative_zero - magnitude, FLOAT && key != magnitude);
}

// `encode` for the two 16-bit floats in a word at once.
fn encode_both(word: u32) -> Key {
    const ONES = 0x10001u;
    let negative = (word >> 15u) & ONES;
    let biased = (word ^ ((negative * 0xffffu) | 0x80008000u)) + negative * (1u + params.negative_zero);
    let code = (biased ^ (((params.flip_high >> 16u) ^ 0x8000u) * ONES)) & ((params.mask_high >> 16u) * ONES);
    let nans = ((((word & 0x7fff7fffu) + (0x7fffu - (params.infinity >> 16u)) * ONES) >> 15u) & ONES) * 0xffffu;
    return (code & ~nans) | (((params.nan_high >> 16u) * ONES) & nans);
}

// The code of one of the keys in a word. Called for each, most of its work is shared.
fn code_in_word(word: u32, part: u32) -> Key {
    if FLOAT && STORED_BITS == 16u {
        return select(encode_both(word) << 16u, encode_both(word) & 0xffff0000u, part == 1u);
    }
    return encode(key_in_word(word, part));
}

// Narrow keys come packed, STORED_BITS each. Kernels store them widened, for `gather.wgsl` to pack.
fn key_in_word(word: u32, part: u32) -> Key { return (word >> (part * STORED_BITS)) << (32u - STORED_BITS); }

fn load_key(at: u32) -> Key {
    const PER_WORD = 32u / STORED_BITS;
    return key_in_word(keys_in[at / PER_WORD], at % PER_WORD);
}
