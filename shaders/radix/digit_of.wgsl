// Takes digits from keys.

#import common/key
#import radix/digits

// One digit of `encode(key)`. Shifting first leaves fewer operations for each key.
fn digit_of(key: Key, shift: u32) -> u32 {
    let mask = aligned_digit(code_mask(), shift) & LAST_DIGIT;
    let digit = (aligned_digit(as_integer(key), shift) ^ aligned_digit(code_flip(), shift)) & mask;
    let unbiased = select(digit, aligned_digit(nan_code(), shift) & LAST_DIGIT, is_nan(key));
    return select(unbiased, (unbiased - digit_bias) & LAST_DIGIT, TOP_DIGITS);
}
