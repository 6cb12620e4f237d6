//! A column that is read and ranked once.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::column::{Column, Held};
use super::{Options, Sorter};
use crate::columns::{self, Buffer, Ranks, Values};
use crate::cpu::key_at;
use crate::data::{DType, Texts};
use crate::error::Error;
use crate::ops::{self, Arguments};
use crate::sorter::{Engine, Registry};
use crate::task::lock;

/// A snapshot of a column, from [`Sorter::keep`], that any sorter can use and hold on its GPU.
///
/// A clone is the same column. Dropping the last one frees it on both sides.
#[derive(Clone)]
pub struct Kept(Arc<Contents>);

struct Contents {
    /// That of its ranks. Its numbers have the next.
    id: u32,
    ranks: Ranks,
    numbers: OnceLock<Buffer<'static>>,
    /// The keys, or for text each row's entry among `distinct`.
    snapshot: Buffer<'static>,
    distinct: Option<Vec<String>>,
    validity: Option<Buffer<'static>>,
    registries: Mutex<Vec<Registry>>,
}

impl Drop for Contents {
    fn drop(&mut self) {
        lock(&self.registries).iter().for_each(|registry| registry.forget(self.id));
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
    /// assert_eq!(sorter.argsort_by(&[Column::kept(&names)], &page).await?, [2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the column's validity does not fit, memory runs out, or the sorter is destroyed.
    pub async fn keep<'a>(&self, column: impl Into<Column<'a>>) -> Result<Kept, Error> {
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let column =
            Column { descending: None, nan: None, zeros: None, nulls: None, ..column.into() };
        let parts = self
            .on_column((&ops::KEEP, Arguments::default()), column, None, &Options::new())
            .await?;
        let id = LAST_ID.fetch_add(2, Ordering::Relaxed);
        let ranks = Ranks::from_parts(
            id,
            parts[0].clone(),
            [0, 1].map(|at| parts[1].words()[at]),
            parts.get(2).cloned(),
        );
        let (snapshot, distinct) = match column.held {
            Held::Kept(kept) => return Ok(kept.clone()),
            Held::Keys(dtype, bytes) => (Buffer::borrowed(dtype, bytes).to_owned().await?, None),
            Held::Text(texts) => {
                let (keys, mut distinct) = (&ranks.keys, vec![String::new(); 1 << ranks.bits]);
                let entries = Buffer::of_words(keys.length, |row| {
                    let rank = key_at(keys.dtype, keys.bytes(), row) >> (64 - keys.dtype.bits());
                    if let Some(text) =
                        distinct.get_mut(rank as usize).filter(|text| text.is_empty())
                    {
                        text.push_str(&String::from_utf8_lossy(texts.at(row)));
                    }
                    rank as u32
                });
                (entries.await?, Some(distinct))
            }
        };
        let validity = match column.validity {
            Some(validity) => Some(Buffer::borrowed(DType::U8, validity).to_owned().await?),
            None => None,
        };
        let (numbers, registries) = Default::default();
        let kept = Kept(Arc::new(Contents {
            id,
            ranks,
            numbers,
            snapshot,
            distinct,
            validity,
            registries,
        }));
        self.on_column((&ops::WARM, Arguments::default()), (&kept).into(), None, &Options::new())
            .await?;
        Ok(kept)
    }
}

impl Kept {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.snapshot.length
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn snapshot(&self) -> columns::Column<'_> {
        let Contents { snapshot, distinct, validity, .. } = &*self.0;
        let (values, indices) = match distinct {
            Some(distinct) => (Values::Strings(Texts::Owned(distinct)), Some(snapshot.clone())),
            None => (Values::Numbers(snapshot.clone()), None),
        };
        columns::Column { values, indices, validity: validity.clone() }
    }

    /// Lets `engine` hold it on the GPU.
    pub(super) fn register(&self, engine: &Engine) -> columns::Kept {
        let Contents { id, ranks, numbers, registries, .. } = &*self.0;
        if engine.register(*id) {
            let mut registries = lock(registries);
            registries.retain(Registry::is_there);
            registries.push(engine.registry());
        }
        columns::Kept { id: *id, ranks: Some(ranks.clone()), numbers: numbers.get().cloned() }
    }

    pub(super) fn remember_numbers(&self, numbers: Option<&Buffer<'static>>) {
        numbers.inspect(|numbers| _ = self.0.numbers.set((*numbers).clone()));
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Kept").field("len", &self.len()).finish_non_exhaustive()
    }
}
