// Fills the end of each top-k result whose row is shorter than k.

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    for (var at = place.workgroup.x * THREADS + thread; at < params.rows * params.k; at += place.workgroups.x * THREADS) {
        if at % params.k >= unbinned_row(at / params.k).length {
            keys_out[at] = key_of(params.pad_low, params.pad_high);
            payload_out[at] = ALL;
        }
    }
}
