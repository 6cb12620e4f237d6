// Keys of 8, 16 or 32 bits, aligned to the top of a word. `key64.wgsl` has the same functions.

alias Key = u32;
const KEY_WORDS = 1u;

fn key_of(low: u32, high: u32) -> Key { return high; }
fn high_word(key: Key) -> u32 { return key; }
fn low_word(key: Key) -> u32 { return 0u; }

fn less(a: Key, b: Key) -> bool { return a < b; }
fn same(a: Key, b: Key) -> bool { return a == b; }

fn shifted_down(code: Key, shift: u32) -> u32 { return code >> (shift & 31u); }
fn shifted_up(bits: u32, shift: u32) -> Key { return bits << (shift & 31u); }
fn bits_from(shift: u32) -> Key { return ALL << (shift & 31u); }

// `shifted_down` for a digit that lies within one word.
fn aligned_digit(code: Key, shift: u32) -> u32 { return code >> (shift & 31u); }

fn is_nan(key: Key) -> bool { return FLOAT && (key & 0x7fffffffu) > params.infinity; }

// Turns a float's sign and magnitude into two's complement.
fn as_integer(key: Key) -> Key {
    let magnitude = key & 0x7fffffffu;
    return select(key, params.negative_zero - magnitude, FLOAT && key != magnitude);
}

fn key_in_word(word: u32, part: u32) -> Key { return (word >> (part * STORED_BITS)) << (32u - STORED_BITS); }
