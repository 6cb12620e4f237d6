// Draws a sample from a row: one key, at random, from each of its equal parts.

struct Params {
    seed: u32,
}

// 16 random bits for each number.
fn random_bits(number: u32) -> u32 {
    var bits = (number + params.seed) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return ((bits ^ (bits >> 13u)) * 0xc2b2ae35u) >> 16u;
}

// Where a part starts, in a row of `length` keys that has 2^`part_bits` parts.
fn part_start(part: u32, part_bits: u32, length: u32) -> u32 {
    let rest = length & ((1u << part_bits) - 1u);
    return part * (length >> part_bits) + ((part * rest) >> part_bits);
}

// Positions never fall as parts rise. A part may have no more than 2^16 keys.
fn drawn_position(part: u32, part_bits: u32, length: u32) -> u32 {
    let start = part_start(part, part_bits, length);
    return start + ((random_bits(part) * (part_start(part + 1u, part_bits, length) - start)) >> 16u);
}
