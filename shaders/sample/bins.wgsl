// The counters of a counting sort. The kernel declares WORDS, which is at least BIN_WORDS.

#import sample/rake

// A power of two, up to 32.
override BINS_PER_THREAD: u32;

const BINS = THREADS * BINS_PER_THREAD;
// A gap after every 32 bins spreads the threads over banks.
const BIN_WORDS = BINS + BINS / 32u;

var<workgroup> words: array<atomic<u32>, WORDS>;

fn word(at: u32) -> u32 { return atomicLoad(&words[at]); }

fn bin_word(bin: u32) -> u32 { return bin + (bin >> 5u); }

fn own_bins(thread: u32) -> u32 { return min(bin_word(thread * BINS_PER_THREAD), BIN_WORDS - BINS_PER_THREAD); }

fn clear_bins(thread: u32) {
    @unroll for (var own = 0u; own < BINS_PER_THREAD; own++) {
        atomicStore(&words[own_bins(thread) + own], 0u);
    }
}

// Adds to each count `unit` times the sum of those before it. Every thread must call this, as `sum_before` says.
fn scan_bins(unit: u32, is_needed: bool, thread: u32) {
    let first = own_bins(thread);
    var counts: array<u32, BINS_PER_THREAD>;
    var sum = 0u;
    workgroupBarrier();
    if is_needed {
        @unroll for (var own = 0u; own < BINS_PER_THREAD; own++) {
            counts[own] = atomicLoad(&words[first + own]);
            sum += counts[own];
        }
    }
    sum = sum_before(sum, is_needed, thread);
    if is_needed {
        @unroll for (var own = 0u; own < BINS_PER_THREAD; own++) {
            atomicStore(&words[first + own], sum * unit + counts[own]);
            sum += counts[own];
        }
    }
    workgroupBarrier();
}

// After a scan with this unit, a bin's word tells both where its keys start and how many they are.
const WITH_STARTS = 0x10000u;

fn start_of(bin: u32) -> u32 { return bin >> 16u; }
fn count_of(bin: u32) -> u32 { return bin & 0xffffu; }
