//! What the sorts, the partitions and top-k share on columns of any kind. The engine finds indices, and
//! the caller takes its own elements from where they point.

use super::arguments::Arguments;
use super::call::{ColumnCall, Found};
use super::page::Page;
use super::request::Signature;
use crate::columns::{Buffer, origins_of};

/// Gives the call's indices, and with `gives_keys` each one's position in the whole column.
/// `for_indices` is the operation that finds the former.
pub(super) async fn arrange<'a>(
    call: &'a ColumnCall<'a>,
    for_indices: &'static Signature,
    gives_keys: bool,
) -> Found<'a> {
    let (mut rows, Arguments { k, shape, offsets, groups, .. }) =
        (call.rows().await?, &call.arguments);
    let is_flat = shape.is_none() && offsets.is_none() && groups.is_none();
    // The winners are a first page, and most of a costly column need never become keys.
    if let Some(k) = k.filter(|k| *k >= 1.0 && is_flat && call.is_costly(0)) {
        let places = 0..(k as usize).min(rows.as_ref().map_or(call.length(), |rows| rows.length));
        rows = Page { rows, places }.narrowed(call).await?.rows;
    }
    // Top-k reads each key once, as narrowing it would.
    let keys = call.keys(0, rows.as_ref(), call.arguments.order(), k.is_none()).await?;
    let plain = call.on_keys(for_indices, &keys).await?;
    let mut found = call.run_plain(&plain).await?;
    found.drain(..found.len() - 1);
    let layout = plain.request.rows;
    if rows.is_none() && (!gives_keys || layout.count() == 1) {
        found.extend(found.first().filter(|_| gives_keys).cloned());
        return Ok(found);
    }

    let (offsets, rows) =
        (plain.inputs.get(1).map(Buffer::words), rows.as_ref().map(Buffer::words));
    let origins = origins_of(&found[0], layout, offsets, rows, k.is_some()).await?;
    if rows.is_some() {
        found[0] = origins.clone();
    }
    found.extend(gives_keys.then_some(origins));
    Ok(found)
}
