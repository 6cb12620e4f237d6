//! Reads JS arguments as an operation's signature describes them. Only JS types are checked here.

use js_sys::{Float64Array, Reflect, Uint32Array};
use wasm_bindgen::prelude::*;

use super::arrays::JsArrays;
use super::fields::{Fields, flag, number, numbers, plain_length, position};
use super::typed_array::{Class, TypedArray, UINT32};
use super::value::{Thrown, interned, show};
use crate::data::{MAX_ELEMENTS, zeroed};
use crate::error::Number;
use crate::ops::arguments::{Argument, Form};
use crate::ops::{Arguments, CALLS, Request, Signature, Use, Value};

/// The typed arrays among the arguments, in the order in which they are read.
#[derive(Default)]
struct Reader(Vec<TypedArray>);

/// Whether a call returns a promise.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Async,
    Sync,
}

/// A call as it was made.
pub(super) struct Call {
    pub signature: &'static Signature,
    pub arguments: Arguments,
    pub request: Request,
    pub arrays: JsArrays,
}

/// Reads a call, given its operands and then its options. Returns it with its `signal`.
pub(super) fn read_call(
    name: &JsValue,
    given: [JsValue; 3],
    entry: Entry,
) -> Thrown<(Call, Option<JsValue>)> {
    let signature = call_named("call", name, &CALLS)?;
    let (mut reader, mut arguments, mut given) =
        (Reader::default(), Arguments::default(), given.into_iter());
    for (operand, value) in signature.operands.iter().zip(&mut given) {
        arguments.set(operand.name, reader.read(operand.name, operand.form, value)?);
    }
    let mut options = Fields::options(given.next().unwrap_or_default())?;
    let mut signal = None;
    if options.are_absent() {
        // Asking for each would be a good part of a small call.
    } else if entry == Entry::Async {
        reader.read_fields(&mut options, &mut signature.fields(Use::Call), &mut arguments)?;
        signal = options.given("signal")?;
    } else {
        reader.read_fields(&mut options, &mut signature.sync_options(), &mut arguments)?;
    }
    let out = options.given("out")?;
    if let Some(name) = options.first_unread()? {
        if entry == Entry::Sync && matches!(&*name, "backend" | "algorithm" | "signal") {
            throw!(
                InvalidArgument,
                "the option {name} does not apply to wgsort/sync: leave it out, or import from wgsort"
            );
        }
        finish(options, signature, Use::Call)?;
    }
    let request = signature.request(&arguments)?;
    let arrays = JsArrays::for_call(&request, reader.0, out)?;
    Ok((Call { signature, arguments, request, arrays }, signal))
}

/// Reads the spec of `prepare` or `explain`.
pub(super) fn read_spec(spec: JsValue) -> Thrown<Request> {
    Reader::default().read_spec(spec, Use::Spec, Arguments::default())
}

pub(super) fn read_trace(keys: JsValue, spec: JsValue) -> Thrown<(Request, JsArrays)> {
    let (mut reader, mut arguments) = (Reader::default(), Arguments::default());
    arguments.set("keys", reader.read("keys", Form::Array(None), keys)?);
    let request = reader.read_spec(spec, Use::Trace, arguments)?;
    // A trace reads no values, so the keys stand in for them.
    while reader.0.len() < request.inputs.len() {
        reader.0.insert(0, reader.0[0].clone());
    }
    let arrays = JsArrays::for_trace(&request, reader.0);
    Ok((request, arrays))
}

/// The one of `calls` that has this name.
fn call_named(
    argument: &str,
    name: &JsValue,
    calls: &[&'static Signature],
) -> Thrown<&'static Signature> {
    if let Some(call) = calls.iter().find(|call| interned(call.name) == *name) {
        return Ok(call);
    }
    let names: Vec<_> = calls.iter().map(|call| call.name).collect();
    Ok(calls[position(argument, &names, name)?])
}

/// Refuses the fields that were not read.
fn finish(fields: Fields, call: &Signature, usage: Use) -> Thrown<()> {
    let Some(name) = fields.first_unread()? else { return Ok(()) };
    for other in CALLS {
        for other_use in [Use::Call, Use::Spec] {
            if other.fields(other_use).any(|field| field.name == name) {
                return Err(call.misapplied(&name, usage).into());
            }
        }
    }
    fields.finish()
}

impl Reader {
    fn read_spec(
        &mut self,
        spec: JsValue,
        usage: Use,
        mut arguments: Arguments,
    ) -> Thrown<Request> {
        let mut spec = Fields::new("spec", spec, "an object such as { op, dtype, shape }")?;
        let jobs: Vec<_> = CALLS.into_iter().filter(|call| call.is_job).collect();
        let call = call_named("spec.op", &spec.value("op")?, &jobs)?;
        arguments.usage = usage;
        self.read_fields(&mut spec, &mut call.fields(usage), &mut arguments)?;
        finish(spec, call, usage)?;
        Ok(call.request(&arguments)?)
    }

    fn read_fields(
        &mut self,
        fields: &mut Fields,
        wanted: &mut dyn Iterator<Item = &Argument>,
        arguments: &mut Arguments,
    ) -> Thrown<()> {
        for &Argument { name, form, .. } in wanted {
            if matches!(form, Form::Taken) {
                fields.mention(name);
            } else if let Some(value) = fields.given(name)? {
                // Lists go by their bare names, as in the messages about their contents.
                let is_list = matches!(form, Form::Numbers { .. } | Form::Positions);
                let path = if is_list { name.to_owned() } else { fields.path(name) };
                arguments.set(name, self.read(&path, form, value)?);
            }
        }
        Ok(())
    }

    fn read(&mut self, name: &str, form: Form, value: JsValue) -> Thrown<Value> {
        let array = match form {
            Form::Flag => return Ok(Value::Flag(flag(name, &value)?)),
            Form::Number => return Ok(Value::Number(number(name, &value)?)),
            Form::Numbers { most } => {
                return Ok(Value::Numbers(to_vec(&numbers(name, &value, most)?)?.into()));
            }
            Form::Choice(names) => return Ok(Value::Choice(position(name, names, &value)?)),
            Form::Records(fields) => {
                return Ok(Value::Records(self.read_records(name, fields, &value)?));
            }
            Form::Array(None) | Form::Taken => TypedArray::new(name, value)?,
            Form::Array(Some(dtype)) => TypedArray::of_class(Class::holding(dtype), name, value)?,
            Form::Positions => read_positions(name, value)?,
        };
        Ok(Value::Array(self.0.push_mut(array).describe()))
    }

    fn read_records(
        &mut self,
        name: &str,
        fields: &[Argument],
        list: &JsValue,
    ) -> Thrown<Vec<Arguments>> {
        let (Some(length), [first, others @ ..]) = (plain_length(list)?, fields) else {
            throw!(InvalidArgument, "{name} is {}, but must be an Array of {name}", show(list));
        };
        let mut records = Vec::new();
        for at in 0..length {
            let (name, record) = (format!("{name}[{at}]"), Reflect::get_u32(list, at)?);
            let arguments = records.push_mut(Arguments::default());
            if Class::of(&record).is_some() || plain_length(&record)?.is_some() {
                arguments.set(first.name, self.read(&name, first.form, record)?);
                continue;
            }
            let wanted = format!("a typed array, or an object with one as {}", first.name);
            let mut record = Fields::new(&name, record, &wanted)?;
            let value = record.value(first.name)?;
            arguments.set(first.name, self.read(&record.path(first.name), first.form, value)?);
            self.read_fields(&mut record, &mut others.iter(), arguments)?;
            record.finish()?;
        }
        Ok(records)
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
                    "{name}[{at}] is {}, but must be a whole position in keys",
                    Number(position)
                );
            }
        }
        narrow.view.unchecked_ref::<Uint32Array>().subarray(first, first + CHUNK).copy_from(&words);
    }
    Ok(narrow)
}

fn to_vec(numbers: &Float64Array) -> Thrown<Vec<f64>> {
    let mut copy = zeroed(numbers.length().into())?;
    numbers.copy_to(&mut copy);
    Ok(copy)
}
