//! Ranks a column once, for any number of calls. Its owner holds the ranks, beside a snapshot.

use super::argsort_by::ARGSORT_BY;
use super::arguments::*;
use super::call::{ColumnCall, Found};
use super::plain::PlainCall;
use super::request::Signature;
use super::topk::TOPK;
use super::unique;
use crate::columns::{Buffer, Need, Ranks};
use crate::data::Order;

pub(crate) static KEEP: Signature = Signature {
    name: "keep",
    operands: &[KEYS],
    options: &[&[VALIDITY, COLLATOR, DTYPE, SIGNAL]],
    hints: &[(&["descending", "nan", "zeros", "nulls"], "give it to each call instead")],
    is_job: false,
    check: unique::check,
    on_columns: |call, _| Box::pin(rank(call)),
};

/// Starts the device, the upload and the compiles for a column that has just been kept.
pub(crate) static WARM: Signature =
    Signature { name: "#warm", on_columns: |call, _| Box::pin(warm(call)), ..KEEP };

/// Gives the parts of its `Ranks`: the keys, `[bits, has_nan]`, and any validity.
async fn rank<'a>(call: &'a ColumnCall<'a>) -> Found<'a> {
    let Ranks { keys, bits, has_nan, validity } =
        Ranks::of(&call.readers[0].read(None, Need::Order).await?).await?;
    let facts = Buffer::of_words(2, |at| [bits, has_nan.into()][at]).await?;
    Ok([keys, facts].into_iter().chain(validity).collect())
}

/// Between them, a page and a top-k have the kernels of the usual calls.
async fn warm<'a>(call: &'a ColumnCall<'a>) -> Found<'a> {
    let ranks = call.ranks(0).filter(|ranks| ranks.validity.is_none() && ranks.keys.length > 1);
    if let Some((ranks, runner)) = ranks.zip(call.runner.as_ref()) {
        let keys = ranks.to_keys(None, Order::default()).await?;
        let page =
            Arguments { limit: Some(1.0), ..Arguments::default() }.for_table([&keys].into_iter());
        let top = Arguments { k: Some(100.0), ..Arguments::default() }.for_keys(&keys);
        for (signature, arguments) in [(&ARGSORT_BY, page), (&TOPK, top)] {
            runner.warm(&PlainCall::new(signature, arguments, vec![keys.buffer.clone()])?);
        }
    }
    Ok(Vec::new())
}
