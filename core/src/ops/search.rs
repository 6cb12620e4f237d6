//! Finds the places of needles in one sorted row of their type.

use super::OnCpu;
use crate::cpu::{Pace, Resumable, code_at};
use crate::data::Encoding;
use crate::error::Result;

/// Searches go side by side, so that their cache misses overlap.
const SIDE_BY_SIDE: usize = 32;

pub fn search<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: &'a Encoding,
    go_right: bool,
) -> Result<Resumable<'a>> {
    let (rows, keys, needles) = (arrays.rows, arrays.inputs[0], arrays.inputs[1]);
    let (places, mut done) = (arrays.outputs[0].as_chunks_mut().0, 0);
    Ok(Pace::start(move |pace| {
        pace.repeat(&mut |pace| {
            let count = SIDE_BY_SIDE.min(places.len() - done);
            let (mut searches, mut size) = ([(0, 0); SIDE_BY_SIDE], rows.total() as usize);
            for (at, search) in searches[..count].iter_mut().enumerate() {
                search.0 = code_at(encoding, needles, done + at);
            }
            while size > 0 {
                for (needle, place) in &mut searches[..count] {
                    let code = code_at(encoding, keys, *place + size / 2);
                    let goes_before = (code < *needle) | (go_right & (code == *needle));
                    *place += usize::from(goes_before) * (size - size / 2);
                }
                size /= 2;
                pace.spend(count);
            }
            for (place, search) in places[done..].iter_mut().zip(searches) {
                *place = (search.1 as u32).to_ne_bytes();
            }
            pace.spend(count);
            done += count;
            Ok(done < places.len())
        })
    }))
}
