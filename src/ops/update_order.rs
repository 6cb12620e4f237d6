//! Brings an order up to date. The rows that move are sorted together with a few of those that stay, which
//! tells ever more closely where each belongs. So all comparing is `argsortBy`'s own.

use super::argsort_by::{ARGSORT_BY, order_of};
use super::arguments::*;
use super::call::{ColumnCall, Found, rows_at};
use super::request::Signature;
use crate::columns::Moves;
use crate::data::Rows;
use crate::error::refuse;

pub(crate) static UPDATE_ORDER: Signature = Signature {
    name: "updateOrder",
    operands: &[ORDER, COLUMNS, CHANGED],
    options: &[&[BACKEND, ROWS, SIGNAL]],
    on_columns: |call, rows| Box::pin(update(call, rows)),
    ..ARGSORT_BY
};

/// If more of the rows move than one in this many, sorting all is quicker.
const MOST_MOVING: usize = 48;

async fn update<'a>(call: &'a ColumnCall<'a>, layout: Rows) -> Found<'a> {
    let [order, changed] = &call.row_lists[..] else {
        refuse!(InvalidArgument, "updateOrder needs an order and the changed rows")
    };
    let (rows, total) = (call.rows().await?, layout.total() as usize);
    let are_few = |count: usize| count <= total / MOST_MOVING;
    let listed = are_few(changed.length).then_some(changed);
    let moves = Moves::find(order, listed, rows.as_ref(), call.length()).await?;
    let count = total - moves.staying.length;
    if listed.is_none() || !are_few(count) {
        drop(moves);
        return order_of(call, rows, 0..total).await;
    }
    if count == 0 {
        return Ok(vec![moves.staying]);
    }
    let arguments = Arguments { backend: call.arguments.backend, ..Arguments::default() };
    let (mut search, mut is_first) = (moves.into_search(count).await?, true);
    while is_first || !search.is_done() {
        let rows = search.start_round().await?;
        let ordered = call.order(Some(&rows), &ARGSORT_BY, &arguments, is_first).await?;
        search
            .end_round(rows_at(Some(&rows), ordered.into_order()).await?.load().await?.words())
            .await?;
        is_first = false;
    }
    Ok(vec![search.merge().await?])
}
