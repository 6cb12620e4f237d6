// One stride too long for a tile, in place. `params.run` is the stage's first and longest stride.

@compute @workgroup_size(THREADS)
fn main(place: Place, @builtin(local_invocation_index) thread: u32) {
    let stride = 1u << params.shift;
    let spans = span_count(TILE);
    for (var id = place.workgroup.x; id < spans; id += place.workgroups.x) {
        let span = span_at(id, TILE);
        if (span.first & stride) != 0u {
            continue;
        }
        for (var low = span.first + thread; low < span.first + span.length; low += THREADS) {
            let high = partner_of(low, stride, stride == params.run);
            if high < span.row.length {
                let at = vec2(low, high) + span.row.start;
                let low_key = keys_out[at.x];
                let high_key = keys_out[at.y];
                let indices = vec2(payload_out[at.x], payload_out[at.y]);
                if out_of_order(low_key, indices.x, high_key, indices.y) {
                    keys_out[at.x] = high_key;
                    keys_out[at.y] = low_key;
                    payload_out[at.x] = indices.y;
                    payload_out[at.y] = indices.x;
                }
            }
        }
    }
}
