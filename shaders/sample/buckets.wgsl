// How the grouped tiles make up buckets. Bucket b has the keys from splitter b up to splitter b + 1.
// Any splitters give the right order: bad ones only make the buckets uneven.
//
// `table` begins with where each bucket starts in the result, and where the last ends. Each bucket
// then has an entry for each tile: where its piece of that tile starts, and in the high half where it ends.

#import sample/splitter

// A power of two, from 32 on.
override BUCKETS: u32;

struct Params {
    // How many tiles a row of full length has.
    tiles: u32,
}

fn entry_of(bucket: u32, tile: u32) -> u32 { return BUCKETS + 1u + bucket * params.tiles + tile; }
