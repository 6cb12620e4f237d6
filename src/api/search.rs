//! Searches a sorted column of any kind.

use std::cmp::Ordering;

use super::column::{Column, Held};
use super::exact::compare;
use super::reading::{Need, check_row, check_rows, row_at};
use super::{Options, Side, Sorter};
use crate::data::zeroed;
use crate::error::{Error, Result, refuse};
use crate::ops::{self, Backend, Value};

/// With fewer needles than one for this many keys, no copy or upload of the keys can pay.
const KEYS_A_SEARCH: usize = 512;

impl Sorter {
    /// For each needle, how many of the sorted keys go before it, or with [`Side::Right`] before or
    /// with it. The options describe the order that the keys have, directly or through `rows`.
    /// Needles may be of another width, and compare exactly. An order on their column is ignored.
    ///
    /// Only needles of the keys' own type, in slices without nulls, can go to a backend. Other
    /// searches run on the calling thread, and read just the keys that they visit.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let sorter = wgsort::Sorter::new().await;
    /// assert_eq!(sorter.searchsorted(&[1, 2, 3], &[2.5, 1.0], &Default::default()).await?, [2, 0]);
    /// # Ok::<_, wgsort::Error>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// As for the calls on slices, and if only one of the two columns is text.
    pub async fn searchsorted<'a, 'b>(
        &self,
        sorted: impl Into<Column<'a>>,
        needles: impl Into<Column<'b>>,
        options: &Options<'_>,
    ) -> Result<Vec<u32>, Error> {
        let (sorted, needles) = (options.complete(sorted.into())?, needles.into());
        let arguments = sorted.ordered(options.arguments.clone())?;
        ops::check_names("searchsorted", &arguments)?;
        sorted.check("sorted")?;
        needles.check("needles")?;
        self.engine().check_not_destroyed()?;
        let length = options.rows.map_or(sorted.len(), <[u32]>::len);
        let are_many = needles.len() >= length / KEYS_A_SEARCH
            || arguments.choice("backend") == Some(Backend::Gpu);
        if let (Held::Keys(keys, _), Held::Keys(wanted, bytes)) = (sorted.held, needles.held)
            && keys.dtype == wanted.dtype
            && are_many
            && sorted.validity.or(needles.validity).is_none()
        {
            check_rows(options.rows, sorted.len())?;
            let mut keys = sorted.read(options.rows, arguments, Need::Order)?;
            keys.arguments.set("needles", Value::Array(wanted));
            let request = ops::request("searchsorted", &keys.arguments)?;
            return Ok(self.run::<u32, u8>(&request, vec![keys.bytes(), bytes], options).await?.0);
        }
        if sorted.is_text() != needles.is_text() {
            let wanted = if sorted.is_text() { "text" } else { "numbers" };
            refuse!(InvalidArgument, "needles must be {wanted}, as the keys are");
        }
        let (order, nulls) =
            (ops::order(&arguments), arguments.choice("nulls").unwrap_or_default());
        let least = if arguments.choice("side") == Some(Side::Right) {
            Ordering::Greater
        } else {
            Ordering::Equal
        };
        let mut places = zeroed::<u32>(needles.len() as u64)?;
        for (at, place) in places.iter_mut().enumerate() {
            let (needle, mut low, mut high) = (needles.exact(at), 0, length);
            while low < high {
                let middle = low.midpoint(high);
                let key =
                    sorted.exact(check_row(middle, row_at(options.rows, middle), sorted.len())?);
                if compare(key, needle, order, nulls) < least {
                    low = middle + 1
                } else {
                    high = middle
                }
            }
            *place = low as u32;
        }
        Ok(places)
    }
}
