//! Hands a Rust caller's columns to an operation, and its plain calls to the engine.

use super::column::{Column, Held};
use super::key::{Key, array_of};
use super::{Options, Sorter};
use crate::columns::{self, Buffer, Need, Reader, Values};
use crate::data::{Array, DType, check_same_length, zeroed};
use crate::error::{Failure, Result};
use crate::gpu::Slices;
use crate::ops::{Arguments, ColumnCall, Found, PlainCall, Runner, Signature};
use crate::task::Task;

/// A column as it is now.
struct Opened<'a> {
    column: columns::Column<'a>,
    kept: Option<columns::Kept>,
}

impl Reader for Opened<'_> {
    fn is_typed(&self) -> bool {
        !self.column.is_text()
    }

    fn is_costly(&self) -> bool {
        self.column.is_text()
    }

    fn kept(&self) -> Option<&columns::Kept> {
        self.kept.as_ref()
    }

    fn read<'a>(
        &'a self,
        rows: Option<&'a Buffer<'a>>,
        _: Need,
    ) -> Task<'a, Result<columns::Column<'a>, Failure>> {
        Box::pin(self.column.take(rows))
    }
}

impl Sorter {
    /// Returns its reader, and `arguments` with all that the column says where they are silent.
    fn open<'a>(
        &self,
        given: Column<'a>,
        arguments: Arguments,
    ) -> (Box<dyn Reader + 'a>, Arguments) {
        let validity = given.validity.map(|validity| Buffer::borrowed(DType::U8, validity));
        let of = |values| Opened {
            column: columns::Column { values, indices: None, validity },
            kept: None,
        };
        let opened = match given.held {
            Held::Keys(dtype, bytes) => of(Values::Numbers(Buffer::borrowed(dtype, bytes))),
            Held::Text(texts) => of(Values::Strings(texts)),
            Held::Kept(kept) => {
                Opened { column: kept.snapshot(), kept: Some(kept.register(self.engine())) }
            }
        };
        let dtype = if let Values::Numbers(numbers) = &opened.column.values {
            numbers.dtype
        } else {
            DType::U32
        };
        let arguments = Arguments {
            keys: Some(Array { dtype, length: opened.column.len() as u64 }),
            validity: given.validity.map(array_of),
            descending: arguments.descending.or(given.descending),
            nan: arguments.nan.or(given.nan),
            zeros: arguments.zeros.or(given.zeros),
            nulls: arguments.nulls.or(given.nulls),
            ..arguments
        };
        (Box::new(opened), arguments)
    }

    /// Makes a call on one column, and for a search its needles.
    pub(super) async fn on_column(
        &self,
        (signature, arguments): (&'static Signature, Arguments),
        mut column: Column<'_>,
        needles: Option<Column<'_>>,
        options: &Options<'_>,
    ) -> Found<'static> {
        let mut in_both = Vec::new();
        if let Some((own, more)) = column.validity.zip(options.validity) {
            check_same_length("validity", more.len() as u64, "the column's", own.len() as u64)?;
            in_both = zeroed(own.len() as u64)?;
            in_both
                .iter_mut()
                .zip(own.iter().zip(more))
                .for_each(|(both, (own, more))| *both = *own.min(more));
        }
        column.validity = options.validity.or(column.validity);
        let (reader, mut arguments) = self
            .open(if in_both.is_empty() { column } else { column.validity(&in_both) }, arguments);
        let mut readers = vec![reader];
        if let Some(needles) = needles {
            let (reader, Arguments { keys, validity, .. }) =
                self.open(needles, Arguments::default());
            if let Some((validity, keys)) = validity.zip(keys) {
                check_same_length("validity", validity.length, "needles", keys.length)?;
            }
            arguments.needles = keys;
            readers.push(reader);
        }
        self.on_readers(signature, arguments, readers, &[], options).await
    }

    pub(super) async fn on_table(
        &self,
        signature: &'static Signature,
        columns: &[Column<'_>],
        row_lists: &[&[u32]],
        options: &Options<'_>,
    ) -> Found<'static> {
        let (readers, columns): (_, Vec<_>) =
            columns.iter().map(|column| self.open(*column, Arguments::default())).unzip();
        let (columns, validity) = (Some(columns.into()), options.validity.map(array_of));
        self.on_readers(
            signature,
            Arguments { columns, validity, ..options.arguments.clone() },
            readers,
            row_lists,
            options,
        )
        .await
    }

    async fn on_readers<'a>(
        &'a self,
        signature: &'static Signature,
        arguments: Arguments,
        readers: Vec<Box<dyn Reader + 'a>>,
        row_lists: &[&'a [u32]],
        options: &Options<'a>,
    ) -> Found<'static> {
        self.engine().check_not_destroyed()?;
        let words = |words| Buffer::borrowed(DType::U32, bytemuck::cast_slice::<u32, u8>(words));
        let (rows, offsets) = (options.rows.map(words), options.offsets.map(words));
        let call = ColumnCall {
            signature,
            arguments,
            readers,
            rows,
            offsets,
            row_lists: row_lists.iter().copied().map(words).collect(),
            runner: Some(Box::new(self)),
        };
        let mut found = Vec::new();
        for buffer in call.run().await? {
            found.push(match buffer.to_static() {
                Some(buffer) => buffer,
                None => buffer.to_owned().await?,
            });
        }
        Ok(found)
    }
}

impl Runner for &Sorter {
    fn run<'a>(&'a self, call: &'a PlainCall<'a>) -> Task<'a, Found<'static>> {
        Box::pin(async move {
            let (inputs, mut room) = (call.inputs.iter().map(Buffer::bytes).collect(), Vec::new());
            let arrays = Slices::new(self.engine().host(), inputs, call.outputs_in(&mut room)?);
            self.run_on(&call.request, arrays, &call.arguments).await?;
            Ok(call.results(room))
        })
    }

    fn warm(&self, call: &PlainCall) -> bool {
        // Only the kept inputs are uploaded, and they come first.
        let kept: Vec<_> = call.inputs.iter().map_while(Buffer::to_static).collect();
        self.engine().warm(call.request.clone(), call.arguments.backend, |warming| {
            Box::pin(async move {
                let inputs = kept.iter().map(Buffer::bytes).collect();
                warming.run(&mut Slices::new(warming.host(), inputs, Vec::new())).await
            })
        })
    }
}

pub(super) fn to_vec<T: Key>(buffer: &Buffer) -> Result<Vec<T>> {
    let mut elements = zeroed(buffer.length as u64)?;
    bytemuck::cast_slice_mut(&mut elements).copy_from_slice(buffer.bytes());
    Ok(elements)
}
