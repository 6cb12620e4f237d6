// A key is raw bits. Its code is the unsigned number that sorts where it should (`encoding.rs`).

#import common/grid
#import common/key32 if !WIDE
#import common/key64 if WIDE

override WIDE: bool;
override FLOAT: bool;
// The width of a key in its buffer. Narrow keys come packed, and are stored widened to a word.
override STORED_BITS: u32;

// The fields of an `Encoding`, as words.
struct Params {
    flip_low: u32,
    flip_high: u32,
    mask_low: u32,
    mask_high: u32,
    nan_low: u32,
    nan_high: u32,
    infinity: u32,
    // What a negative float's magnitude is subtracted from: 0, or -1 to put -0 below +0.
    negative_zero: u32,
}

fn code_flip() -> Key { return key_of(params.flip_low, params.flip_high); }
fn code_mask() -> Key { return key_of(params.mask_low, params.mask_high); }
fn nan_code() -> Key { return key_of(params.nan_low, params.nan_high); }

fn encode(key: Key) -> Key {
    return select((as_integer(key) ^ code_flip()) & code_mask(), nan_code(), is_nan(key));
}
