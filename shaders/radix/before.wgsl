// Reads from `counts` where a span's keys go. `chain.wgsl` has the same functions.

#import radix/passes

var<storage, read_write> counts: array<u32>;

fn batch_line(first_line: u32, batch: u32, batching: u32) -> u32 { return (first_line + (batch << batching)) * RADIX; }

// How many keys of the row go before this span's run of `digit`. In the first span, that may be RADIX.
fn keys_before(span: Span, id: u32, current: Pass, digit: u32) -> u32 {
    let batching = batch_bits();
    let batches = batches_in(span.row, batching);
    let batch = span.index >> batching;
    let first_line = id - span.index;
    let lower = max(digit, 1u) - 1u;
    var before = 0u;
    if span.index != (batch << batching) {
        before = counts[id * RADIX + digit];
    }
    if batches > params.unscanned_batches {
        let all_lower = counts[batch_line(first_line, batches - 1u, batching) + lower];
        let earlier = batch_line(first_line, max(batch, 1u) - 1u, batching);
        let earlier_lower = select(0u, counts[earlier + lower], batch > 0u);
        before += select(0u, counts[earlier + digit], batch > 0u) + select(0u, all_lower - earlier_lower, digit > 0u);
        return before;
    }
    for (var other = 0u; other < select(batch, batches, digit > 0u); other++) {
        before += counts[batch_line(first_line, other, batching) + select(lower, digit, other < batch)];
    }
    return before;
}

// `keys_before` has counted the earlier spans already.
fn announce(id: u32, digit: u32, count: u32) {}
fn look_back(span: Span, id: u32, current: Pass, digit: u32, count: u32) -> u32 { return 0u; }
