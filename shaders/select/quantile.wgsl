// Each q takes two searches, for neighbouring ranks that hold both keys which the host may need.
// `quantiles.rs` gives q as a 96-bit fraction and repeats this arithmetic.

fn quantile_rank(which: u32, numbers: u32) -> u32 {
    let last = max(numbers, 1u) - 1u;
    // Four bits at a time keep the product within a word.
    var rank = 0u;
    for (var bit = 0u; bit < 96u; bit += 4u) {
        rank = (rank + last * ((notes[(which >> 1u) * 3u + (bit >> 5u)] >> (bit & 31u)) & 15u)) >> 4u;
    }
    return min(rank + (which & 1u), last);
}

fn write_answer(search: u32, numbers: u32, code: Key) {
    payload_out[3u * search] = numbers;
    payload_out[3u * search + 1u] = low_word(code);
    payload_out[3u * search + 2u] = high_word(code);
}
