// Finds where a span's keys go with no count of its own. Each span announces in its line how many keys
// it has with each digit, adds up the lines before it, and then gives that sum in place of its count.
//
// No span depends on another: one that is not announced soon is counted here. A count and its state
// share a word, so no order among writes is needed either.

#import common/load
#import radix/digit_of
#import radix/passes

var<storage, read_write> counts: array<atomic<u32>>;

const COUNT_MASK = 0x3fffffffu;
const ANNOUNCED = 0x40000000u;
// So many lines are read at once.
const LOOK_LINES = 3u;

// Each pass leaves sums in all lines, and the next must not take those for its own.
fn summed(current: Pass) -> u32 { return 0x80000000u | (current.earlier_sorts << 30u); }

fn keys_before(span: Span, id: u32, current: Pass, digit: u32) -> u32 { return keys_below(span.row_number, current.place, digit); }

fn announce(id: u32, digit: u32, count: u32) { atomicStore(&counts[id * RADIX + digit], ANNOUNCED | count); }

// Without a barrier, each thread has to read all the keys. So this is far slower than waiting.
fn count_in_span(start: u32, shift: u32, digit: u32) -> u32 {
    var count = 0u;
    for (var at = start; at < start + SPAN; at++) {
        count += u32(digit_of(load_key(at), shift) == digit);
    }
    return count;
}

// How many keys with this digit the row's earlier spans have.
fn look_back(span: Span, id: u32, current: Pass, digit: u32, count: u32) -> u32 {
    let first_line = id - span.index;
    var sum = 0u;
    var left = span.index;
    for (var looks = 0u; left > 0u; looks++) {
        if looks < params.patience {
            var lines: array<u32, LOOK_LINES>;
            for (var back = 0u; back < LOOK_LINES; back++) {
                lines[back] = atomicLoad(&counts[(first_line + max(left - 1u, back) - back) * RADIX + digit]);
            }
            var is_usable = true;
            for (var back = 0u; back < LOOK_LINES; back++) {
                let state = lines[back] & ~COUNT_MASK;
                is_usable &= (left > 0u) & ((state == ANNOUNCED) | (state == summed(current)));
                sum += select(0u, lines[back] & COUNT_MASK, is_usable);
                left = select(left, select(0u, left - 1u, state == ANNOUNCED), is_usable);
            }
        } else {
            left--;
            sum += count_in_span(span.row.start + left * SPAN, current.shift, digit);
            // The span before may well have its sum.
            looks = max(params.patience, 2u) - 2u;
        }
    }
    atomicStore(&counts[id * RADIX + digit], summed(current) | (sum + count));
    return sum;
}
