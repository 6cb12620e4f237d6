// The chunks that a selection has kept of each row, `params.kept` of them.

#import rows/rows

struct Params {
    // Whether the selection was among the parts of earlier chunks, and not among all of the row's.
    @optional has_earlier: u32,
    // Each of those had 2^this parts.
    @optional earlier_part_bits: u32,
}

// The indices that the selection gave.
var<storage, read> picks: array<u32>;
// The numbers of the earlier chunks.
var<storage, read> earlier: array<u32>;

// The number of the chunk that is part `part` of a larger one.
fn part_of(chunk: u32, part: u32, part_bits: u32) -> u32 {
    return (chunk << part_bits) | (part & ((1u << part_bits) - 1u));
}

// Chunks are numbered along their row.
fn chosen_chunk(row: u32, place: u32) -> u32 {
    var chunk = picks[row * params.kept + place];
    if params.has_earlier != 0u {
        chunk = part_of(earlier[row * params.kept + (chunk >> params.earlier_part_bits)], chunk, params.earlier_part_bits);
    }
    return chunk;
}
