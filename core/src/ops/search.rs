//! Finds the places of needles in one sorted row of their type.

use super::OnCpu;
use crate::cpu::{Pace, Resumable, find_places};
use crate::data::Encoding;
use crate::error::Result;

/// A search costs about as much as reading this many keys in a row.
const SEARCH_COST: usize = 16;
const NEEDLES_A_ROUND: usize = 1024;

pub fn search<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: &'a Encoding,
    go_right: bool,
) -> Result<Resumable<'a>> {
    let (keys, needles, width) =
        (arrays.inputs[0], arrays.inputs[1], encoding.dtype.bytes() as usize);
    let (places, mut done) = (arrays.outputs[0].as_chunks_mut().0, 0);
    Ok(Pace::start(move |pace| {
        pace.repeat(&mut |pace| {
            let some = done..places.len().min(done + NEEDLES_A_ROUND);
            pace.spend(SEARCH_COST * some.len());
            done = some.end;
            find_places(
                *encoding,
                keys,
                &needles[some.start * width..],
                go_right,
                &mut places[some],
            );
            Ok(done < places.len())
        })
    }))
}
