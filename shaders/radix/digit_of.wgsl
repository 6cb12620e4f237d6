// Takes digits from keys.

#import common/key
#import radix/digits
#import ties/stand_in

fn is_marked(key: Key) -> bool { return CULLS && select(high_word(key) == ALL, is_nan(key), FLOAT); }

// What the passes sort by.
fn sorted_code(key: Key) -> Key {
    if BY_STAND_INS {
        return key_of(0u, stand_in(encode(key)));
    }
    return encode(key);
}

// One digit of that. Shifting first leaves fewer operations for each key.
fn digit_of(key: Key, shift: u32) -> u32 {
    if BY_STAND_INS {
        return aligned_digit(sorted_code(key), shift) & LAST_DIGIT;
    }
    let mask = aligned_digit(code_mask(), shift) & LAST_DIGIT;
    let digit = (aligned_digit(as_integer(key), shift) ^ aligned_digit(code_flip(), shift)) & mask;
    if CULLS {
        return select(digit, CULLED, is_marked(key));
    }
    return select(digit, aligned_digit(nan_code(), shift) & LAST_DIGIT, is_nan(key));
}
