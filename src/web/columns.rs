//! JavaScript's columns, as `core/src/columns` wants them, and the way from their call back to its sorter.

use std::any::Any;

use js_sys::{Array, Reflect};
use wasm_bindgen::prelude::*;

use super::arguments::restate;
use super::fields::position;
use super::hooks::hooks;
use super::typed_array::{Class, TypedArray};
use super::value::{Thrown, interned, message_of, property};
use super::work::ask;
use crate::columns::{Buffer, Column, Kept, Need, Outside, Ranks, Reader, Values, read_decimals};
use crate::cpu::in_batches;
use crate::data::{Choice, DType};
use crate::error::{Error, Failure, Result};
use crate::ops::{Found, PlainCall, Runner};
use crate::task::Task;

/// Marks an array of ours whose class does not tell its type, and one that may stay on the GPU.
const DTYPE: &str = "#dtype";
pub(super) const KEPT: &str = "#kept";

#[wasm_bindgen]
extern "C" {
    /// `Reader` of `js/columns/reader.ts`, which describes each.
    type JsReader;
    #[wasm_bindgen(method, js_name = choosesRows)]
    fn chooses_rows(reader: &JsReader, count: usize) -> bool;
    #[wasm_bindgen(method)]
    fn read(reader: &JsReader, rows: &JsValue, needs_values: bool) -> JsValue;

    /// `Link` of `js/instances.ts`.
    pub type Link;
    #[wasm_bindgen(method)]
    fn run(link: &Link, name: &JsValue, given: &Array) -> JsValue;
    #[wasm_bindgen(method, catch)]
    fn warm(link: &Link, name: &JsValue, given: &Array) -> Result<bool, JsValue>;
}

/// Typed arrays, one after another.
struct Pieces(Vec<TypedArray>);

impl Outside for Pieces {
    fn copy(&self, mut at: usize, mut into: &mut [u8]) -> Result<(), Failure> {
        for piece in &self.0 {
            let count = piece.byte_length().saturating_sub(at).min(into.len());
            if let Some(part) = into.split_off_mut(..count).filter(|_| count > 0) {
                piece.bytes(at, count)?.copy_to(part);
            }
            at = at.saturating_sub(piece.byte_length());
        }
        Ok(())
    }

    fn gathers(&self) -> bool {
        self.0.len() == 1
    }

    fn gather(&self, positions: &[u32], into: &mut [u8]) -> Result<(), Failure> {
        let (source, target) =
            (self.0[0].fixed()?, TypedArray::allocate(self.0[0].class, positions.len() as u64)?);
        hooks().gather(&source, positions, &target.view).map_err(invalid)?;
        target.bytes(0, into.len())?.copy_to(into);
        Ok(())
    }
}

/// Our own JavaScript throws only where the caller has taken an array's memory away.
fn invalid(thrown: JsValue) -> Error {
    Error::InvalidArgument(message_of(&thrown))
}

pub(super) fn buffer_of(pieces: Vec<TypedArray>) -> Buffer<'static> {
    let dtype = pieces.first().map_or(DType::U8, |piece| piece.class.dtype);
    Buffer::outside(dtype, pieces.iter().map(|piece| piece.length as usize).sum(), Pieces(pieces))
}

/// A field that holds a typed array, or a list of them, if any.
fn field(object: &JsValue, name: &'static str) -> Thrown<Option<Buffer<'static>>> {
    let value = property(object, name)?;
    if value.is_undefined() {
        return Ok(None);
    }
    let pieces = if Array::is_array(&value) {
        value.unchecked_ref::<Array>().to_vec()
    } else {
        vec![value.clone()]
    };
    let pieces = pieces.into_iter().map(|piece| TypedArray::new("a column", piece));
    Ok(Some(typed(buffer_of(pieces.collect::<Thrown<_>>()?), &property(&value, DTYPE)?)?))
}

fn typed(buffer: Buffer<'static>, dtype: &JsValue) -> Thrown<Buffer<'static>> {
    if dtype.is_undefined() {
        return Ok(buffer);
    }
    Ok(buffer.viewed_as(DType::VALUES[position("dtype", DType::NAMES, dtype)?]))
}

fn number(object: &JsValue, name: &'static str) -> Thrown<usize> {
    Ok(property(object, name)?.as_f64().unwrap_or(0.0) as usize)
}

/// The typed array that is all of a buffer, if there is one.
fn whole<'a>(buffer: &'a Buffer) -> Option<&'a TypedArray> {
    match &(buffer.as_outside()? as &dyn Any).downcast_ref::<Pieces>()?.0[..] {
        [piece] if piece.length == buffer.length as u64 => Some(piece),
        _ => None,
    }
}

fn mark(array: &JsValue, name: &'static str, value: Option<JsValue>) {
    value.inspect(|value| drop(Reflect::set(array, &interned(name), value)));
}

/// A typed array with a buffer's contents, in JavaScript's memory.
pub(super) async fn export(buffer: &Buffer<'_>) -> Result<JsValue> {
    let class = Class::storing(buffer.dtype);
    let array = if let Some(array) = whole(buffer) {
        array.viewed_as(class)?
    } else {
        let (array, buffer) =
            (TypedArray::allocate(class, buffer.length as u64)?, buffer.load().await?);
        let mut outcome = Ok(());
        in_batches(buffer.length, |range| {
            let bytes = buffer.bytes_of(range.clone());
            match array.bytes(range.start * buffer.width(), bytes.len()) {
                Ok(target) => target.copy_from(bytes),
                Err(error) => outcome = Err(error),
            }
        })
        .await?;
        outcome.map(|()| array.view.into())?
    };
    mark(&array, DTYPE, (class.dtype != buffer.dtype).then(|| interned(buffer.dtype.name())));
    Ok(array)
}

pub(super) struct ColumnReader {
    reader: JsReader,
    is_typed: bool,
    is_costly: bool,
    kept: Option<Kept>,
}

impl ColumnReader {
    pub fn new(reader: JsValue) -> Thrown<Self> {
        let has = |name| property(&reader, name).map(|value| value.is_truthy());
        let (is_typed, is_costly) = (has("typed")?, has("isCostly")?);
        let kept = Some(property(&reader, "kept")?)
            .filter(JsValue::is_truthy)
            .map(|kept| Self::kept(&kept));
        Ok(Self { is_typed, is_costly, kept: kept.transpose()?, reader: reader.unchecked_into() })
    }

    fn kept(kept: &JsValue) -> Thrown<Kept> {
        let (id, validity) = (number(kept, "id")? as u32, field(kept, "validity")?);
        let facts = [number(kept, "bits")? as u32, number(kept, "hasNaN")? as u32];
        let ranks = field(kept, "ranks")?.map(|keys| Ranks::from_parts(id, keys, facts, validity));
        Ok(Kept { id, ranks, numbers: field(kept, "numbers")? })
    }

    /// From the `Buffers` of `js/columns/reader.ts`. Returns it with the words that each decimal takes.
    fn column(buffers: &JsValue) -> Thrown<(Column<'static>, usize)> {
        let values = field(buffers, "values")?.unwrap_or_else(|| buffer_of(Vec::new()));
        let values = match field(buffers, "offsets")? {
            Some(offsets) => Values::Bytes { offsets, bytes: values },
            None => Values::Numbers(typed(values, &property(buffers, "dtype")?)?),
        };
        let indices = field(buffers, "indices")?.map(|indices| indices.viewed_as(DType::U32));
        Ok((
            Column { values, indices, validity: field(buffers, "validity")? },
            number(buffers, "decimalWords")?,
        ))
    }
}

impl Reader for ColumnReader {
    fn is_typed(&self) -> bool {
        self.is_typed
    }

    fn is_costly(&self) -> bool {
        self.is_costly
    }

    fn kept(&self) -> Option<&Kept> {
        self.kept.as_ref()
    }

    fn read<'a>(
        &'a self,
        rows: Option<&'a Buffer<'a>>,
        need: Need,
    ) -> Task<'a, Result<Column<'a>, Failure>> {
        Box::pin(async move {
            let chosen = rows.filter(|rows| self.reader.chooses_rows(rows.length));
            let given = match chosen {
                Some(rows) => export(rows).await?,
                None => JsValue::UNDEFINED,
            };
            let buffers = ask(self.reader.read(&given, need == Need::Values)).await;
            let (mut column, decimal_words) = Self::column(&buffers).map_err(invalid)?;
            if let (Values::Numbers(words), 1..) = (&column.values, decimal_words) {
                column.values = read_decimals(&words.load().await?, decimal_words).await?;
            }
            let is_dictionary = column.indices.is_some();
            let column = column.take(rows.filter(|_| chosen.is_none())).await?;
            if is_dictionary {
                column.check_indices().await?;
            }
            Ok(column)
        })
    }
}

/// The call as its sorter reads it. Inputs stay where they are, in JavaScript's memory or in ours.
fn describe(call: &PlainCall) -> Result<Array> {
    let input = |buffer: &Buffer| {
        let class = Class::storing(buffer.dtype);
        let array = match whole(buffer) {
            Some(array) => array.viewed_as(class)?,
            None => {
                let (like, bytes) = (TypedArray::allocate(class, 0)?, buffer.bytes());
                hooks().view(
                    &wasm_bindgen::memory(),
                    &like.view,
                    bytes.as_ptr().addr() as f64,
                    bytes.len() as f64,
                )
            }
        };
        mark(&array, KEPT, buffer.kept.map(JsValue::from));
        Ok(array)
    };
    let inputs = call.inputs.iter().map(input).collect::<Result<_>>()?;
    Ok(restate(call.signature, &call.arguments, inputs, JsValue::UNDEFINED))
}

impl Runner for Link {
    fn run<'a>(&'a self, call: &'a PlainCall<'a>) -> Task<'a, Found<'static>> {
        Box::pin(async move {
            let mut inputs = Vec::new();
            for input in &call.inputs {
                inputs.push(if whole(input).is_some() {
                    input.clone()
                } else {
                    input.load().await?
                });
            }
            let call = PlainCall {
                inputs,
                arguments: call.arguments.clone(),
                request: call.request.clone(),
                ..*call
            };
            let reply =
                ask(Self::run(self, &interned(call.signature.name), &describe(&call)?)).await;
            if let Some(outputs) = reply.dyn_ref::<Array>() {
                let output = |output| Ok(buffer_of(vec![TypedArray::new("the result", output)?]));
                return outputs.iter().map(output).collect::<Thrown<_>>().map_err(invalid);
            }
            // The sorter has picked the CPU, and resumes this call itself until it hears that all is done.
            let outputs = call.run_on_cpu().await?;
            ask(JsValue::TRUE).await;
            Ok(outputs)
        })
    }

    fn warm(&self, call: &PlainCall) -> bool {
        describe(call)
            .is_ok_and(|given| Self::warm(self, &interned(call.signature.name), &given) == Ok(true))
    }
}
