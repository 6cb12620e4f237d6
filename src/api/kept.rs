//! A column that is read and ranked once.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use super::column::{Column, Held, Texts};
use super::reading::{NULL_RANK, Need, filled, rank_bits, rank_text};
use super::{Options, Sorter, Ties};
use crate::data::{Array, DType, Nan, Zeros};
use crate::error::{Error, Result};
use crate::gpu::Slices;
use crate::ops::{self, Arguments, Backend, RANK_BITS, Value};
use crate::sorter::{Engine, Keeper};
use crate::task::lock;

/// A snapshot of a column, from [`Sorter::keep`], that any sorter can use and hold on its GPU.
///
/// A clone is the same column. Dropping the last one frees it on both sides.
#[derive(Clone)]
pub struct Kept(Arc<Contents>);

struct Contents {
    /// That of its ranks. Its numbers have the next.
    id: u32,
    /// From 1.
    ranks: Vec<u32>,
    bits: u32,
    has_nan: bool,
    values: Values,
    validity: Option<Vec<u8>>,
    keepers: Mutex<Vec<Keeper>>,
}

enum Values {
    Keys(Array, Vec<u8>),
    /// The string of each rank.
    Text(Vec<String>),
}

impl Drop for Contents {
    fn drop(&mut self) {
        for keeper in &*lock(&self.keepers) {
            keeper.forget(self.id);
            keeper.forget(self.id + 1);
        }
    }
}

impl Sorter {
    /// Reads and ranks a column once. Later calls sort its ranks, which stay on the GPU where that
    /// pays: the upload and the compiles start now, in the background. Its order is not kept.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// use wgsort::{Column, Options};
    ///
    /// let names = sorter.keep(Column::text(&["pear", "fig", "lime"])).await?;
    /// let page = Options::new().skip(1).limit(2);
    /// assert_eq!(sorter.argsort_by(&[Column::kept(&names)], None, &page).await?, [2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the column's validity does not fit, memory runs out, or the sorter is destroyed.
    pub async fn keep<'a>(&self, column: impl Into<Column<'a>>) -> Result<Kept, Error> {
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let column = column.into();
        column.check("column")?;
        self.engine().check_not_destroyed()?;
        let copy = |bytes: &[u8]| filled(bytes.len(), |at| bytes[at]);
        let (length, mut has_nan) = (column.len(), false);
        let (ranks, most, values) = match column.held {
            Held::Kept(kept) => return Ok(kept.clone()),
            Held::Text(texts) => {
                let (ranks, most) = rank_text(texts, length, None, &|row| column.is_null(row))?;
                let mut distinct = vec![String::new(); most as usize];
                for (row, rank) in ranks.iter().enumerate() {
                    let text = distinct.get_mut(*rank as usize - 1).filter(|text| text.is_empty());
                    text.into_iter().for_each(|text| text.push_str(texts.at(row)));
                }
                (ranks, most, Values::Text(distinct))
            }
            Held::Keys(array, bytes) => {
                let options = Options::new().ties(Ties::Dense).backend(Backend::Cpu);
                // A sorter of its own, so that this one counts no call.
                let dense =
                    Sorter::builder().unconnected().rank(Column::of(column.held), &options).await?;
                let nan = dense.iter().fold(0.0, |most, rank| rank.max(most)) as u32 + 2;
                let ranks = filled(length, |row| match dense[row] {
                    _ if column.is_null(row) => NULL_RANK,
                    rank if rank.is_nan() => nan,
                    rank => rank as u32 + 1,
                })?;
                has_nan = ranks.contains(&nan);
                (ranks, nan, Values::Keys(array, copy(bytes)?))
            }
        };
        let (id, validity) =
            (LAST_ID.fetch_add(2, Ordering::Relaxed), column.validity.map(copy).transpose()?);
        let (bits, keepers) = (rank_bits(most), Mutex::default());
        let kept = Kept(Arc::new(Contents { id, ranks, bits, has_nan, values, validity, keepers }));
        if length > 1 {
            kept.warm(self.engine())?;
        }
        Ok(kept)
    }
}

impl Kept {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.ranks.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.ranks.is_empty()
    }

    pub(super) fn id(&self) -> u32 {
        self.0.id
    }

    pub(super) fn ranks(&self) -> &[u32] {
        &self.0.ranks
    }

    pub(super) fn bits(&self) -> u32 {
        self.0.bits
    }

    /// The ranks stand for the default order of NaN and the zeros, and for the whole of each key.
    pub(super) fn ranks_serve(&self, arguments: &Arguments, need: Need) -> bool {
        let moves_nan = need != Need::Order
            || arguments.choice("nan").is_some_and(|nan: Nan| nan != Nan::Largest);
        let differs = self.0.has_nan && moves_nan
            || arguments.choice("zeros") == Some(Zeros::Signed)
            || arguments.get("keyBits").is_some();
        need != Need::Numbers && (!differs || matches!(self.0.values, Values::Text(_)))
    }

    /// The keys that it was made from. Text has only its distinct strings, in order.
    pub(super) fn source(&self) -> Column<'_> {
        match &self.0.values {
            Values::Keys(array, bytes) => {
                let column = Column::of(Held::Keys(*array, bytes));
                self.0.validity.as_ref().map_or(column, |validity| column.validity(validity))
            }
            Values::Text(distinct) => Column::of(Held::Text(Texts::Owned(distinct))),
        }
    }

    /// Lets `engine` hold it on the GPU.
    pub(super) fn lodge(&self, engine: &Engine) {
        if engine.admit(self.0.id) & engine.admit(self.0.id + 1) {
            let mut keepers = lock(&self.0.keepers);
            keepers.retain(Keeper::is_there);
            keepers.push(engine.keeper());
        }
    }

    /// A page has the kernels of any order.
    fn warm(&self, engine: &Engine) -> Result<()> {
        let (mut column, mut arguments) = (Arguments::default(), Arguments::default());
        let ranks = Array { dtype: DType::F32, length: self.len() as u64 };
        column.set("keys", Value::Array(ranks)).set(RANK_BITS, Value::Number(self.bits().into()));
        arguments.set("columns", Value::Records(vec![column])).set("limit", Value::Number(1.0));
        let (mut request, kept) = (ops::request("argsortBy", &arguments)?, self.clone());
        request.inputs[0].kept = Some(self.id());
        self.lodge(engine);
        engine.warm(request, None, |warming| {
            Box::pin(async move {
                let ranks = vec![bytemuck::cast_slice(kept.ranks())];
                warming.run(&mut Slices::new(warming.host(), ranks, Vec::new())).await
            })
        });
        Ok(())
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Kept").field("len", &self.len()).finish_non_exhaustive()
    }
}
