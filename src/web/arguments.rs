//! Turns the JS arguments of a call into a request and its arrays. Only JS types are checked here.

use js_sys::{Float64Array, Reflect, Uint32Array};
use wasm_bindgen::prelude::*;

use super::arrays::JsArrays;
use super::fields::{Fields, number, numbers, plain_length};
use super::typed_array::{Class, TypedArray, UINT8, UINT32};
use super::value::{Thrown, show};
use crate::request::validate::{MAX_DIMENSIONS, narrow_offset};
use crate::request::{
    Arguments, Backend, Call, ColumnArguments, Input, MAX_ELEMENTS, Request, Use,
};

type Inputs = Vec<(Input, TypedArray)>;

/// Reads a call on typed arrays, whose arguments are `first`, maybe one more, and the options.
pub(super) fn read_call(
    call: Call,
    [first, second, third]: [JsValue; 3],
) -> Thrown<(Request, Option<Backend>, JsArrays)> {
    let mut inputs = Inputs::new();
    let (mut keys, mut values, mut columns) = (None, None, Vec::new());
    if call == Call::ArgsortBy {
        columns = read_columns(&first, &mut inputs)?;
    } else {
        keys = Some(add(&mut inputs, Input::Keys, TypedArray::new("keys", first)?));
    }

    let mut arguments = Arguments::default();
    let mut options = third;
    match call {
        Call::SortByKey => {
            values = Some(add(&mut inputs, Input::Values, TypedArray::new("values", second)?));
        }
        Call::Partition | Call::Argpartition => arguments.kth = Some(number("kth", &second)?),
        Call::TopK => arguments.k = Some(number("k", &second)?),
        Call::Quantiles => {
            arguments.qs = Some(to_vec(&numbers("qs", &second, MAX_ELEMENTS)?)?.into())
        }
        _ => options = second,
    }

    let mut options = Fields::options(options)?;
    let applies = |name: &str| Arguments::applies(name, call, Use::Arrays);
    read_options(&mut options, &applies, &mut arguments, &mut inputs)?;
    let rows = if keys.is_none() { options.array("rows", UINT32)? } else { None };
    let rows = rows.map(|rows| add(&mut inputs, Input::Selection, rows).length);
    let out = options.given("out")?;
    options.finish_offering(&applies)?;

    let request = match keys {
        Some(keys) => arguments.for_arrays(call, keys, values)?,
        None => arguments.for_table(&columns, rows)?,
    };
    let arrays = JsArrays::for_call(&request, inputs, out)?;
    Ok((request, arguments.backend, arrays))
}

/// Reads the spec of `prepare` or `explain`.
pub(super) fn read_spec(spec: JsValue) -> Thrown<Request> {
    let (call, arguments) = read_spec_fields(spec, Use::Spec, &mut Inputs::new())?;
    Ok(arguments.for_spec(call)?)
}

pub(super) fn read_trace(keys: JsValue, spec: JsValue) -> Thrown<(Request, JsArrays)> {
    let mut inputs = Inputs::new();
    let keys = add(&mut inputs, Input::Keys, TypedArray::new("keys", keys)?);
    let (call, arguments) = read_spec_fields(spec, Use::Trace, &mut inputs)?;
    let request = arguments.for_trace(call, keys)?;
    let arrays = JsArrays::for_trace(&request, inputs);
    Ok((request, arrays))
}

fn add(inputs: &mut Inputs, input: Input, array: TypedArray) -> crate::request::Array {
    let description = array.describe();
    inputs.push((input, array));
    description
}

fn read_spec_fields(spec: JsValue, usage: Use, inputs: &mut Inputs) -> Thrown<(Call, Arguments)> {
    let mut spec = Fields::new("spec", spec, "an object such as { op, dtype, shape }")?;
    let op = spec.value("op")?;
    let call = Call::parse_op(op.as_string().as_deref(), &|| show(&op))?;
    let applies = |name: &str| Arguments::applies(name, call, usage);
    let mut arguments = Arguments::default();
    read_options(&mut spec, &applies, &mut arguments, inputs)?;
    arguments.k = spec.number("k")?;
    arguments.kth = spec.number("kth")?;
    arguments.value_dtype = spec.choice("valueDtype")?;
    arguments.segments = spec.number("segments")?;
    spec.finish_offering(&applies)?;
    Ok((call, arguments))
}

/// The fields that options and specs share. A list that does not apply is refused later, whatever
/// it holds, so it is not read.
fn read_options(
    fields: &mut Fields,
    applies: &dyn Fn(&str) -> bool,
    arguments: &mut Arguments,
    inputs: &mut Inputs,
) -> Thrown<()> {
    if let Some(shape) = fields.given("shape")? {
        let sizes = arguments.shape.insert(Vec::new());
        if applies("shape") {
            *sizes = to_vec(&numbers("shape", &shape, MAX_DIMENSIONS as u32)?)?;
        }
    }
    arguments.axis = fields.number("axis")?;
    if let Some(offsets) = fields.given("offsets")? {
        let length = arguments.offsets.insert(0);
        if applies("offsets") {
            *length = add(inputs, Input::Offsets, read_offsets(offsets)?).length;
        }
    }
    arguments.descending = fields.boolean("descending")?;
    arguments.largest = fields.boolean("largest")?;
    arguments.sorted = fields.boolean("sorted")?;
    arguments.nan = fields.choice("nan")?;
    arguments.zeros = fields.choice("zeros")?;
    arguments.dtype = fields.choice("dtype")?;
    arguments.key_bits = fields.number("keyBits")?;
    arguments.algorithm = fields.choice("algorithm")?;
    arguments.backend = fields.choice("backend")?;
    Ok(())
}

/// A `Uint32Array` is used as it is. Others are narrowed in chunks, so WASM memory does not grow.
fn read_offsets(offsets: JsValue) -> Thrown<TypedArray> {
    const CHUNK: u32 = 1024;
    if Class::of(&offsets) == Some(UINT32) {
        return TypedArray::new("offsets", offsets);
    }
    let wide = numbers("offsets", &offsets, MAX_ELEMENTS)?;
    let narrow = TypedArray::allocate(UINT32, wide.length().into())?;
    for first in (0..wide.length()).step_by(CHUNK as usize) {
        let mut words = Vec::new();
        for (at, offset) in (first as usize..).zip(to_vec(&wide.subarray(first, first + CHUNK))?) {
            words.push(narrow_offset(at, offset)?);
        }
        narrow.view.unchecked_ref::<Uint32Array>().subarray(first, first + CHUNK).copy_from(&words);
    }
    Ok(narrow)
}

fn to_vec(numbers: &Float64Array) -> Thrown<Vec<f64>> {
    let (mut copy, length) = (Vec::new(), numbers.length() as usize);
    if copy.try_reserve_exact(length).is_err() {
        throw!(OutOfMemory, "could not allocate a list of {length} numbers");
    }
    copy.resize(length, 0.0);
    numbers.copy_to(&mut copy);
    Ok(copy)
}

fn read_columns(list: &JsValue, inputs: &mut Inputs) -> Thrown<Vec<ColumnArguments>> {
    let Some(length) = plain_length(list)? else {
        throw!(InvalidArgument, "columns is {}, but must be an Array of columns", show(list));
    };
    let mut columns = Vec::new();
    for at in 0..length {
        columns.push(read_column(at as usize, Reflect::get_u32(list, at)?, inputs)?);
    }
    Ok(columns)
}

fn read_column(at: usize, column: JsValue, inputs: &mut Inputs) -> Thrown<ColumnArguments> {
    let name = format!("columns[{at}]");
    if Class::of(&column).is_some() || plain_length(&column)?.is_some() {
        let keys = TypedArray::new(&name, column)?;
        return Ok(ColumnArguments::new(add(inputs, Input::Column(at), keys)));
    }
    let mut fields = Fields::new(&name, column, "a typed array, or an object with one as keys")?;
    let keys = TypedArray::new(&fields.path("keys"), fields.value("keys")?)?;
    let keys = add(inputs, Input::Column(at), keys);
    let validity = fields.array("validity", UINT8)?;
    let column = ColumnArguments {
        keys,
        validity: validity.map(|validity| add(inputs, Input::Validity(at), validity).length),
        descending: fields.boolean("descending")?,
        nan: fields.choice("nan")?,
        zeros: fields.choice("zeros")?,
        dtype: fields.choice("dtype")?,
        nulls: fields.choice("nulls")?,
    };
    fields.finish()?;
    Ok(column)
}
