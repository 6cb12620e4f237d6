//! Finds each row's quantiles. The GPU's answers go through the same arithmetic.

use super::OnCpu;
use crate::cpu::{Resumable, RowWalk, Selector};
use crate::data::{Encoding, Scratch};
use crate::error::Result;

pub fn quantiles<'a>(
    arrays: OnCpu<'a, '_>,
    encoding: Encoding,
    qs: &'a [f64],
) -> Result<Resumable<'a>> {
    let (mut selector, mut ranks) = (Selector::new(encoding), Scratch::default());
    Ok(RowWalk::new(arrays.rows, arrays.inputs, arrays.outputs, Some(qs.len()))?.each(
        move |row, pace| {
            let numbers = selector.load(row.input(0), row.length, true, pace)?;
            let ranks = ranks.take::<[u32; 2]>(qs.len())?;
            if numbers > 0 {
                pace.each(
                    qs.len(),
                    #[inline(always)]
                    |range| {
                        for at in range {
                            ranks[at] = ranks_around(qs[at], numbers).0;
                        }
                    },
                )?;
                selector.find_ranks(ranks.as_flattened_mut(), pace)?;
            }
            let results = row.output(0).as_chunks_mut().0;
            pace.each(
                qs.len(),
                #[inline(always)]
                |range| {
                    for at in range {
                        let [low, high] = ranks[at];
                        results[at] = interpolate(
                            &encoding,
                            qs[at],
                            numbers,
                            [selector.code(low), selector.code(high)],
                        );
                    }
                },
            )
        },
    ))
}

/// The two ranks that `q` falls between, among at least one number, and how far along it falls.
pub fn ranks_around(q: f64, numbers: u32) -> ([u32; 2], f64) {
    let rank = f64::from(numbers.saturating_sub(1)) * q;
    let (below, along) = (rank as u32, rank - rank.floor());
    ([below, below + u32::from(along > 0.0)], along)
}

/// The quantile `q` of a row's numbers, given the codes at the ranks around it.
pub fn interpolate(encoding: &Encoding, q: f64, numbers: u32, codes: [u64; 2]) -> [u8; 8] {
    let [a, b] = codes.map(|code| encoding.dtype.value_of(encoding.decode(code)));
    let t = ranks_around(q, numbers).1;
    // The sign of the NaN that opposite infinities sum to differs between processors.
    let quantile = if numbers == 0 || a != b && a.is_infinite() && b.is_infinite() {
        f64::NAN
    } else if a == b {
        a
    } else if a.is_infinite() || b.is_infinite() {
        a + b
    } else if (b - a).is_infinite() {
        a * (1.0 - t) + b * t
    } else {
        a + (b - a) * t
    };
    quantile.to_ne_bytes()
}
