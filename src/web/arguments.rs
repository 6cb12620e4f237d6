//! Reads JS arguments as an operation's signature describes them. Only JS types are checked here.

use std::sync::Arc;

use js_sys::{Array, Float64Array, Reflect, Uint32Array};
use wasm_bindgen::prelude::*;

use super::arrays::JsArrays;
use super::columns::{ColumnReader, Link, buffer_of};
use super::fields::{Fields, flag, number, numbers, object, plain_length, position};
use super::typed_array::{Class, TypedArray, UINT32};
use super::value::{Thrown, interned, property, record, show};
use crate::columns::Reader;
use crate::data::{self, DType, MAX_ELEMENTS, zeroed};
use crate::error::{Error, Shown};
use crate::ops::arguments::{Argument, Form, OFFSETS, OUT, ROWS, SIGNAL, Value};
use crate::ops::{Arguments, CALLS, ColumnCall, Request, Signature, Use};

/// Where a call comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Async,
    Sync,
    /// Another instance, which may give `out` for any call.
    Inner,
}

/// A call on typed arrays.
pub(super) struct Call {
    pub signature: &'static Signature,
    pub arguments: Arguments,
    pub request: Request,
    pub arrays: JsArrays,
}

/// A call as it was made.
pub(super) struct Given {
    signature: &'static Signature,
    arguments: Arguments,
    held: Held,
}

/// The objects behind the arguments.
#[derive(Default)]
struct Held {
    /// Columns that are typed arrays, and those that are readers, each in order.
    arrays: Vec<TypedArray>,
    readers: Vec<JsValue>,
    rows: Option<TypedArray>,
    offsets: Option<TypedArray>,
    row_lists: Vec<TypedArray>,
    signal: Option<JsValue>,
    out: Option<JsValue>,
}

impl Given {
    /// Reads a call, given its operands and then its options.
    pub fn read(
        name: &str,
        given: &mut dyn Iterator<Item = JsValue>,
        entry: Entry,
    ) -> Thrown<Self> {
        let signature = match CALLS.iter().find(|call| call.name == name) {
            Some(signature) => signature,
            None => throw!(InvalidArgument, "there is no call {name}"),
        };
        let (mut held, mut arguments) = (Held::default(), Arguments::default());
        for (operand, value) in signature.operands.iter().zip(&mut *given) {
            arguments.set(operand.field, held.read(operand.name, operand, value)?);
        }
        let mut options = Fields::options(given.next().unwrap_or_default())?;
        // Asking for each would be a good part of a small call.
        if !options.are_absent() {
            let is_barred = |name: &str| {
                entry == Entry::Sync && matches!(name, "backend" | "algorithm" | "signal")
            };
            let wanted = &mut signature.fields(Use::Call).filter(|it| !is_barred(it.name));
            held.read_fields(&mut options, wanted, &mut arguments)?;
            if entry == Entry::Inner {
                held.out = options.given(OUT.name)?;
            }
            if let Some(name) = options.first_unread()? {
                if is_barred(&name) {
                    throw!(
                        InvalidArgument,
                        "the option {name} does not apply to wgsort/sync: leave it out, or import from wgsort"
                    );
                }
                finish(options, signature, Use::Call)?;
            }
        }
        Ok(Self { signature, arguments, held })
    }

    pub fn take_signal(&mut self) -> Option<JsValue> {
        self.held.signal.take()
    }

    pub fn into_call(self) -> Thrown<Call> {
        let Self { signature, arguments, held } = self;
        let (request, mut inputs) = (signature.request(&arguments)?, held.arrays);
        inputs.extend(held.rows.into_iter().chain(held.offsets));
        // Only a getter that changes its mind can get a column past the package's own look at it.
        if inputs.len() != request.inputs.len()
            || !held.readers.is_empty()
            || arguments.validity.is_some()
        {
            throw!(
                InvalidArgument,
                "the arguments of {} changed while they were read",
                signature.name
            );
        }
        let arrays = JsArrays::for_call(&request, inputs, held.out)?;
        Ok(Call { signature, arguments, request, arrays })
    }

    pub fn into_column_call(self, link: Option<Link>) -> Thrown<ColumnCall<'static>> {
        let Self { signature, arguments, held } = self;
        let reader = |reader| Ok(Box::new(ColumnReader::new(reader)?) as Box<dyn Reader>);
        let readers = held.readers.into_iter().map(reader).collect::<Thrown<_>>()?;
        let [rows, offsets] = [held.rows, held.offsets].map(|array| Some(buffer_of(vec![array?])));
        // The linker can then leave the way to a sorter out of `wgsort/sync`.
        let runner = link.filter(|_| !cfg!(feature = "js-sync")).map(|link| Box::new(link) as _);
        let row_lists = held.row_lists.into_iter().map(|list| buffer_of(vec![list])).collect();
        Ok(ColumnCall { signature, arguments, readers, rows, offsets, row_lists, runner })
    }
}

/// Reads the spec of `prepare` or `explain`.
pub(super) fn read_spec(spec: JsValue) -> Thrown<Request> {
    Held::default().read_spec(spec, Arguments { usage: Use::Spec, ..Arguments::default() })
}

pub(super) fn read_trace(keys: JsValue, spec: JsValue) -> Thrown<(Request, JsArrays)> {
    let (mut held, keys) = (Held::default(), TypedArray::new("keys", keys)?);
    let request = held.read_spec(
        spec,
        Arguments { usage: Use::Trace, keys: Some(keys.describe()), ..Arguments::default() },
    )?;
    // A trace reads no values, so the keys stand in for them.
    let mut inputs = vec![keys; request.inputs.len() - usize::from(held.offsets.is_some())];
    inputs.extend(held.offsets);
    let arrays = JsArrays::for_trace(&request, inputs);
    Ok((request, arrays))
}

/// The reverse of `Given::read`, for a call on these arrays that goes to another instance.
pub(super) fn restate(
    signature: &Signature,
    arguments: &Arguments,
    arrays: Vec<JsValue>,
    out: JsValue,
) -> Array {
    fn fields(
        wanted: &mut dyn Iterator<Item = &Argument>,
        arguments: &Arguments,
        arrays: &mut std::vec::IntoIter<JsValue>,
    ) -> Vec<(&'static str, JsValue)> {
        let restated = |&Argument { name, field, form, .. }| {
            let value = match (arguments.get(field)?, form) {
                (Value::Flag(flag), Form::Flag) => flag.into(),
                (Value::Number(number), _) => number.into(),
                (Value::Numbers(numbers), _) => Float64Array::from(&numbers[..]).into(),
                (Value::Choice(at), Form::Choice(names)) => interned(names[at]),
                (Value::Array(_), _) => arrays.next()?,
                (Value::Records(records), Form::Records(wanted)) => records
                    .iter()
                    .map(|it| record(&fields(&mut wanted.iter(), it, arrays)))
                    .collect::<Array>()
                    .into(),
                _ => return None,
            };
            Some((name, value))
        };
        wanted.filter_map(restated).collect()
    }

    let arrays = &mut arrays.into_iter();
    let operands = fields(&mut signature.operands.iter(), arguments, arrays);
    let mut options = fields(&mut signature.fields(Use::Call), arguments, arrays);
    options.push((OUT.name, out));
    operands.into_iter().map(|(_, operand)| operand).chain([record(&options)]).collect()
}

/// Refuses the fields that were not read.
fn finish(fields: Fields, call: &Signature, usage: Use) -> Thrown<()> {
    let Some(name) = fields.first_unread()? else { return Ok(()) };
    let takes_it = |other: &&Signature| {
        other.fields(Use::Call).chain(other.fields(Use::Spec)).any(|it| it.name == name)
    };
    if CALLS.iter().any(takes_it) {
        Err(call.misapplied(&name, usage).into())
    } else {
        fields.finish()
    }
}

impl Held {
    fn read_spec(&mut self, spec: JsValue, mut arguments: Arguments) -> Thrown<Request> {
        let mut spec = Fields::new("spec", spec, "an object such as { op, dtype, shape }")?;
        let jobs: Vec<_> = CALLS.iter().copied().filter(|call| call.is_job).collect();
        let names: Vec<_> = jobs.iter().map(|job| job.name).collect();
        let call = jobs[position("spec.op", &names, &spec.value("op")?)?];
        self.read_fields(&mut spec, &mut call.fields(arguments.usage), &mut arguments)?;
        finish(spec, call, arguments.usage)?;
        Ok(call.request(&arguments)?)
    }

    fn read_fields(
        &mut self,
        fields: &mut Fields,
        wanted: &mut dyn Iterator<Item = &Argument>,
        arguments: &mut Arguments,
    ) -> Thrown<()> {
        for argument in wanted {
            if let Some(value) = fields.given(argument.name)? {
                // Lists go by their bare names, as in the messages about their contents.
                let is_list = matches!(argument.form, Form::Numbers { .. } | Form::Positions);
                let path =
                    if is_list { argument.name.to_owned() } else { fields.path(argument.name) };
                arguments.set(argument.field, self.read(&path, argument, value)?);
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &str, argument: &Argument, value: JsValue) -> Thrown<Value> {
        Ok(match argument.form {
            Form::Flag => Value::Flag(flag(path, &value)?),
            Form::Number => Value::Number(number(path, &value)?),
            Form::Numbers { most } => Value::Numbers(to_vec(&numbers(path, &value, most)?)?.into()),
            Form::Choice(names) => Value::Choice(position(path, names, &value)?),
            Form::Records(fields) => Value::Records(self.read_records(path, fields, &value)?),
            Form::Column => Value::Array(self.read_column(path, value)?),
            Form::Positions if argument.name == OFFSETS.name => {
                Value::Array(self.offsets.insert(read_positions(path, value)?).describe())
            }
            Form::Positions => {
                Value::Array(self.row_lists.push_mut(read_positions(path, value)?).describe())
            }
            Form::Array(dtype) => {
                let array = TypedArray::of_class(Class::storing(dtype), path, value)?;
                let described = Value::Array(array.describe());
                // A reader applies its own validity.
                if argument.name == ROWS.name {
                    self.rows = Some(array);
                }
                described
            }
            Form::Groups => {
                let (mut groups, mut layout) =
                    (Fields::new(path, value, "a result of groupBy")?, Arguments::default());
                self.read_fields(&mut groups, &mut [ROWS, OFFSETS].iter(), &mut layout)?;
                if layout.rows.is_none() || layout.offsets.is_none() {
                    throw!(
                        InvalidArgument,
                        "{path} lacks rows or offsets, but must be a result of groupBy"
                    );
                }
                Value::Records(Arc::new([layout]))
            }
            Form::Object(method, class) => {
                let value = object(path, value, method, class)?;
                if argument.name == SIGNAL.name {
                    self.signal = Some(value);
                }
                Value::Flag(true)
            }
            Form::Out => {
                self.out = Some(value);
                Value::Flag(true)
            }
        })
    }

    fn read_column(&mut self, name: &str, column: JsValue) -> Thrown<data::Array> {
        if let Some(class) = Class::of(&column) {
            return Ok(self
                .arrays
                .push_mut(TypedArray::with_class(class, name, column)?)
                .describe());
        }
        let dtype = Class::of(&property(&column, "typed")?).map_or(DType::U32, |class| class.dtype);
        let length = property(&column, "length")?.as_f64().unwrap_or(0.0) as u64;
        self.readers.push(column);
        Ok(data::Array { dtype, length })
    }

    fn read_records(
        &mut self,
        name: &str,
        fields: &[Argument],
        list: &JsValue,
    ) -> Thrown<Arc<[Arguments]>> {
        let (Some(length), [first, others @ ..]) = (plain_length(list)?, fields) else {
            throw!(InvalidArgument, "{name} is {}, but must be an Array", show(list));
        };
        let mut records = Vec::new();
        for at in 0..length {
            let (name, record) = (format!("{name}[{at}]"), Reflect::get_u32(list, at)?);
            let arguments = records.push_mut(Arguments::default());
            if Class::of(&record).is_some() {
                arguments.set(first.field, self.read(&name, first, record)?);
                continue;
            }
            let mut record = Fields::new(&name, record, "a column")?;
            let value = record.value(first.name)?;
            arguments.set(first.field, self.read(&record.path(first.name), first, value)?);
            self.read_fields(&mut record, &mut others.iter(), arguments)?;
            record.finish()?;
        }
        Ok(records.into())
    }
}

/// A `Uint32Array` is used as it is. Others are narrowed in chunks, so WASM memory does not grow.
fn read_positions(name: &str, positions: JsValue) -> Thrown<TypedArray> {
    const CHUNK: u32 = 1024;
    if Class::of(&positions) == Some(UINT32) {
        return TypedArray::new(name, positions);
    }
    let wide = numbers(name, &positions, MAX_ELEMENTS)?;
    let narrow = TypedArray::allocate(UINT32, wide.length().into())?;
    for first in (0..wide.length()).step_by(CHUNK as usize) {
        let mut words = Vec::new();
        for (at, position) in (first..).zip(to_vec(&wide.subarray(first, first + CHUNK))?) {
            if f64::from(*words.push_mut(position as u32)) != position {
                throw!(
                    OutOfRange,
                    "{name}[{at}] is {}, but must be a whole number, 0 or more",
                    Shown(position)
                );
            }
        }
        narrow.view.unchecked_ref::<Uint32Array>().subarray(first, first + CHUNK).copy_from(&words);
    }
    Ok(narrow)
}

fn to_vec(numbers: &Float64Array) -> Thrown<Vec<f64>> {
    let mut copy = zeroed(numbers.length().into()).map_err(Error::from)?;
    numbers.copy_to(&mut copy);
    Ok(copy)
}
