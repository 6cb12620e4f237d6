//! The first `k` keys of each row's order, with their indices. "Largest" is a descending order.

use std::sync::Arc;

use super::arguments::*;
use super::arrange::arrange;
use super::keys::{EXECUTION, KEYS_SLOT, LAYOUT, Layout};
use super::request::{Checked, Cost, OnCpu, OnGpu, Operation, Signature};
use crate::cpu::{
    BATCH, Orderer, Pace, Paced, Positions, Resumable, Row, RowWalk, SortColumn, Winners,
};
use crate::data::{Arrays, DType, Encoding, Input, MAX_ELEMENTS, NO_INDEX, Output, Rows, Scratch};
use crate::error::Result;
use crate::plan::{Plan, Slot, Tile};
use crate::primitives::chunks::Levels;
use crate::primitives::pad::pad;
use crate::primitives::select::{self, Goal};
use crate::primitives::sort::{Algorithm, sort};
use crate::primitives::{Pair, Payload, Source, gather, merge, transpose};

/// Up to this length, one sort of each row beats selecting and then sorting the winners.
const LONGEST_SORTED: u32 = 128;
const LONGEST_SORTED_ON_CPU: usize = 96;
/// The CPU reads a row this many keys at a time, which stay in its cache.
const PIECE: usize = BATCH / 2;

pub(crate) static TOPK: Signature = Signature {
    name: "topk",
    operands: &[KEYS, K],
    options: &[LAYOUT, &[LARGEST, SORTED, NAN, ZEROS, DTYPE, COLLATOR], EXECUTION],
    hints: &[(&["descending"], "use largest instead")],
    is_job: true,
    check,
    on_columns: |call, _| Box::pin(arrange(call, &TOPK, true)),
};

struct TopK {
    encoding: Encoding,
    k: u32,
    sorted: bool,
}

fn check(arguments: &Arguments) -> Checked {
    let layout = Layout::new(arguments)?;
    // A filter can leave fewer keys than `k`. Among several dense rows, the result's shape would surprise.
    let is_flat = arguments.shape.as_ref().is_none_or(|shape| shape.len() == 1);
    let k = match layout.axis_length {
        Some(length) if is_flat && arguments.k == Some(f64::INFINITY) => length,
        Some(length) if is_flat => whole("k", arguments.k, 0.0, f64::INFINITY)?.min(length),
        length => whole("k", arguments.k, 0.0, length.unwrap_or(MAX_ELEMENTS.into()))?,
    } as u32;
    layout.check_result("the result for this k", k.into())?;
    let (encoding, sorted) =
        (Encoding::new(layout.dtype, arguments.order()), arguments.sorted.unwrap_or(true));
    Ok((Arc::new(TopK { encoding, k, sorted }), layout.rows))
}

impl TopK {
    /// The tile for sorting whole rows, where that is faster than selecting.
    fn sorting_tile(&self, plan: &Plan, rows: Rows) -> Option<Tile> {
        let (tile, length) = (merge::tile(&plan.profile, &self.encoding, rows), rows.longest());
        // An input too small to fill the GPU gains more from one dispatch than from less work.
        let pays =
            merge::is_quick(&plan.profile, rows) || length <= LONGEST_SORTED || 2 * self.k > length;
        (self.sorted && !rows.is_ragged() && length <= tile.keys() && pays).then_some(tile)
    }

    /// Strided rows must be ones that teams can take where they are.
    fn find_winners(&self, plan: &mut Plan, rows: Rows, source: Source, winners: Pair) {
        match self.sorting_tile(plan, rows) {
            Some(tile) => merge::first_keys(plan, tile, rows, source, winners, self.k),
            None => self.select_winners(plan, rows, source, winners),
        }
    }

    fn select_winners(&self, plan: &mut Plan, rows: Rows, source: Source, winners: Pair) {
        plan.scoped(|plan| {
            select::select(plan, rows, source, winners, Goal::First { kept: self.k })
        });
        if self.sorted && self.k > 1 {
            // Padding is sorted along with the winners, so for now it must sort last.
            pad(plan, rows, source, winners, self.k, source.encoding.last_key());
            sort(plan, rows.cut(self.k), source.written_to(winners), winners, Algorithm::Auto);
            plan.algorithm = "select";
        }
    }
}

impl Operation for TopK {
    fn inputs(&self, rows: Rows) -> Vec<Input> {
        vec![Input::new("keys", self.encoding.dtype, rows.total())]
    }

    fn outputs(&self, rows: Rows) -> Vec<Output> {
        let length = rows.cut(self.k).total().into();
        let keys = Output { field: "values", ..Output::new("keys", self.encoding.dtype, length) };
        vec![keys, Output::new("indices", DType::U32, length)]
    }

    fn cost(&self) -> Cost {
        Cost::new(
            &self.encoding,
            if self.sorted { "sorted" } else { "unsorted" },
            Cost::coarse(self.k),
        )
    }

    fn shrunk(&self, rows: Rows) -> Option<Arc<dyn Operation>> {
        let k = (rows.total() / rows.count().max(1)).max(1).min(self.k);
        Some(Arc::new(Self { k, ..*self }))
    }

    /// A winner that is zero or NaN is read again by itself, so they must be few.
    fn streams(&self, rows: Rows) -> bool {
        let mean_length = rows.total() / rows.count().max(1);
        !rows.is_strided() && self.k <= 2048 && 256 * self.k.max(64) <= mean_length
    }

    fn run_on_cpu<'a>(&'a self, rows: Rows, arrays: OnCpu<'a, '_>) -> Result<Resumable<'a>> {
        let (OnCpu { inputs, outputs, stream }, encoding) = (arrays, self.encoding);
        let (k, width) = (self.k as usize, encoding.dtype.bytes() as usize);
        let mut picker = Picker {
            winners: Winners::new(encoding, k),
            stream,
            piece: Scratch::default(),
            first: 0,
        };
        let (mut orderer, mut scratch) = (Orderer::default(), Scratch::default());
        Ok(RowWalk::new(rows, inputs, outputs, Some(k))?.each(move |row, pace| {
            let (length, found) = (row.length, row.length.min(k));
            if self.sorted && picker.stream.is_none() && length <= LONGEST_SORTED_ON_CPU.max(3 * k)
            {
                let column = SortColumn { encoding, keys: row.input(0) };
                let order = orderer.sort(&[column], None, length, pace)?.at_places(0..found);
                order.gather(row.input(0), width, row.output(0), pace)?;
                order.write_rows(None, row.output(1), pace)?;
            } else {
                picker.pick(row, width, pace)?;
                if self.sorted && found > 1 {
                    let column = SortColumn { encoding, keys: row.output(0) };
                    let order = orderer.sort(&[column], None, found, pace)?;
                    let copy = scratch.take(found * width.max(4))?;
                    for (output, width) in [(0, width), (1, 4)] {
                        let out = row.output(output);
                        pace.each(found * width, |range| {
                            copy[range.clone()].copy_from_slice(&out[range])
                        })?;
                        order.gather(copy, width, out, pace)?;
                    }
                }
            }
            pace.each(k - found, |spare| {
                let spare = found + spare.start..found + spare.end;
                row.output(0)[spare.start * width..spare.end * width].fill(0);
                row.output(1).as_chunks_mut().0[spare].fill(NO_INDEX.to_ne_bytes());
            })
        }))
    }
}

/// Finds the winners of each row on the CPU.
struct Picker<'a> {
    winners: Winners,
    stream: Option<&'a mut dyn Arrays>,
    /// The streamed keys from `first` on.
    piece: Scratch,
    first: usize,
}

impl Picker<'_> {
    /// Writes their keys and positions, in input order.
    fn pick(&mut self, row: &mut Row, width: usize, pace: &mut Pace) -> Paced {
        let (Self { winners, stream, piece, first }, start, length) = (self, row.start, row.length);
        pace.once(|_| {
            *first = 0;
            Ok(winners.start_row(length)?)
        })?;
        pace.repeat(&mut |pace| {
            let end = length.min(*first + PIECE);
            let keys = if let Some(stream) = stream {
                let piece = piece.take((end - *first) * width)?;
                pace.once(|_| Ok(stream.read(0, (start + *first) * width, piece)?))?;
                piece
            } else {
                &row.input(0)[*first * width..end * width]
            };
            winners.offer(keys, *first, end == length, pace)?;
            *first = end;
            Ok(end < length)
        })?;

        if let Some(stream) = stream {
            let read = &mut |at, key: &mut _| stream.read(0, (start + at) * width, key);
            pace.once(|_| Ok(winners.write_keys(row.output(0), read)?))?;
        } else {
            Positions::plain(winners.positions()).gather(
                row.input(0),
                width,
                row.output(0),
                pace,
            )?;
        }
        Positions::plain(winners.positions()).write_rows(None, row.output(1), pace)
    }
}

impl OnGpu for TopK {
    fn plan(&self, plan: &mut Plan, rows: Rows) -> Result<()> {
        let (k, source) = (self.k, Source::packed(KEYS_SLOT, self.encoding, Payload::Indices));
        let sorting = self.sorting_tile(plan, rows);
        let teams = sorting.or(select::teams(&plan.profile, &self.encoding, rows));
        gather::packing_keys(
            plan,
            source,
            rows.cut(k),
            Some(Slot::Output(0)),
            &mut |plan, keys| {
                let target = Pair { keys, payload: Some(Slot::Output(1)) };
                transpose::around(
                    plan,
                    (rows, teams),
                    source,
                    (target, k),
                    &mut |plan, rows, source, winners| {
                        let find = &|plan: &mut Plan, rows, source, winners| {
                            self.find_winners(plan, rows, source, winners)
                        };
                        match Levels::new(&plan.profile, &self.encoding, rows, k) {
                            Some(levels) => levels.first(plan, (rows, k), source, winners, find),
                            None => find(plan, rows, source, winners),
                        }
                        pad(plan, rows, source, winners, k, 0);
                    },
                );
            },
        );
        Ok(())
    }

    /// Shows the partition that finds the winners.
    fn trace(&self, plan: &mut Plan, rows: Rows) {
        let source = Source::packed(KEYS_SLOT, self.encoding, Payload::None);
        select::trace(plan, rows, source, self.k.saturating_sub(1).cast_signed());
    }
}
