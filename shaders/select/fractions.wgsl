// Ranks given as fractions of a row's numbers. Each fraction takes two searches: for the rank that it
// rounds down to, and for the next.

#import common/key

struct Params {
    // For each row.
    searches: u32,
}

// Three words each, the lowest first.
var<storage, read> fractions: array<u32>;
var<storage, read_write> answers: array<u32>;

fn rank_of(which: u32, numbers: u32) -> u32 {
    let last = max(numbers, 1u) - 1u;
    // Four bits at a time keep the product within a word.
    var rank = 0u;
    for (var bit = 0u; bit < 96u; bit += 4u) {
        rank = (rank + last * ((fractions[(which >> 1u) * 3u + (bit >> 5u)] >> (bit & 31u)) & 15u)) >> 4u;
    }
    return min(rank + (which & 1u), last);
}

fn write_answer(search: u32, numbers: u32, code: Key) {
    answers[3u * search] = numbers;
    answers[3u * search + 1u] = low_word(code);
    answers[3u * search + 2u] = high_word(code);
}
