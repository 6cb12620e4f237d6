// Keys of 64 bits, as (low, high) words. `key32.wgsl` has the same functions.

alias Key = vec2<u32>;
const KEY_WORDS = 2u;

fn key_of(low: u32, high: u32) -> Key { return Key(low, high); }
fn high_word(key: Key) -> u32 { return key.y; }
fn low_word(key: Key) -> u32 { return key.x; }

fn less(a: Key, b: Key) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn same(a: Key, b: Key) -> bool { return all(a == b); }

// Not every compiler takes a count modulo 32, as WGSL says to. No count may reach 32, so bits cross
// between the words in two steps.
fn shifted_down(code: Key, shift: u32) -> u32 {
    let count = shift & 31u;
    return select((code.x >> count) | ((code.y << 1u) << (31u - count)), code.y >> count, shift >= 32u);
}

fn shifted_up(bits: u32, shift: u32) -> Key {
    let count = shift & 31u;
    return select(Key(bits << count, (bits >> 1u) >> (31u - count)), Key(0u, bits << count), shift >= 32u);
}

fn bits_from(shift: u32) -> Key {
    let bits = ALL << (shift & 31u);
    return select(Key(bits, ALL), Key(0u, bits), shift >= 32u);
}

fn aligned_digit(code: Key, shift: u32) -> u32 { return select(code.x, code.y, shift >= 32u) >> (shift & 31u); }

fn is_nan(key: Key) -> bool { return FLOAT && ((key.y & 0x7fffffffu) | min(key.x, 1u)) > params.infinity; }

fn as_integer(key: Key) -> Key {
    let magnitude = Key(key.x, key.y & 0x7fffffffu);
    let borrow = u32(magnitude.x > params.negative_zero);
    let negated = Key(params.negative_zero) - magnitude - Key(0u, borrow);
    return select(key, negated, FLOAT && key.y != magnitude.y);
}

fn key_in_word(words: Key, part: u32) -> Key { return words; }
