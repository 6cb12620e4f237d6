// Prepares scratch for the kernels that follow.

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    for (var at = place.workgroup.x * THREADS + thread; at < params.total; at += place.workgroups.x * THREADS) {
        var value = 0u;
        if params.mode == FILL_POSITIONS {
            value = at;
        } else if params.mode == FILL_COUNT {
            value = min(payload_in[params.count_word], params.length);
        }
        payload_out[at] = value;
    }
}
