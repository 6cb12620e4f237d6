//! Reads an options object by name and type, and refuses the names that nobody asked for.

use js_sys::{Array, Float64Array, Reflect};
use wasm_bindgen::prelude::*;

use super::typed_array::{Class, FLOAT64, TypedArray};
use super::value::{Thrown, class_of, has_method, interned, property, show};
use crate::data::{Choice, DType};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Object, js_name = keys)]
    fn own_names(object: &JsValue) -> Result<Array, JsValue>;

    #[wasm_bindgen(js_name = Number)]
    fn bigint_to_number(value: &JsValue) -> f64;

    #[wasm_bindgen(thread_local_v2, js_namespace = Number, js_name = isFinite)]
    static IS_FINITE: JsValue;

    type List;
    #[wasm_bindgen(method, catch)]
    fn every(list: &List, test: &JsValue) -> Result<bool, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn includes(list: &List, value: &JsValue) -> Result<bool, JsValue>;
}

pub(super) struct Fields<'a> {
    name: &'a str,
    /// `undefined` has no fields.
    object: JsValue,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// `wanted` says what the argument should be, for the message if it is no plain object.
    pub fn new(name: &'a str, object: JsValue, wanted: &str) -> Thrown<Self> {
        if class_of(&object) != "Object" {
            throw!(InvalidArgument, "{name} is {}, but must be {wanted}", show(&object));
        }
        Ok(Self { name, object, known: Vec::new() })
    }

    pub fn options(object: JsValue) -> Thrown<Self> {
        if object.is_undefined() {
            return Ok(Self { name: "options", object, known: Vec::new() });
        }
        let wanted = if object.is_function() {
            "an object: comparators are not supported, but { descending: true } reverses the order"
        } else {
            "an object of options"
        };
        Self::new("options", object, wanted)
    }

    pub fn are_absent(&self) -> bool {
        self.object.is_undefined()
    }

    pub fn path(&self, field: &str) -> String {
        format!("{}.{field}", self.name)
    }

    pub fn value(&mut self, field: &'static str) -> Thrown {
        if self.are_absent() {
            return Ok(JsValue::UNDEFINED);
        }
        self.known.push(field);
        property(&self.object, field)
    }

    pub fn given(&mut self, field: &'static str) -> Thrown<Option<JsValue>> {
        Ok(Some(self.value(field)?).filter(|value| !value.is_undefined()))
    }

    pub fn flag(&mut self, field: &'static str) -> Thrown<Option<bool>> {
        self.given(field)?.map(|value| flag(&self.path(field), &value)).transpose()
    }

    pub fn number(&mut self, field: &'static str) -> Thrown<Option<f64>> {
        self.given(field)?.map(|value| number(&self.path(field), &value)).transpose()
    }

    pub fn object(
        &mut self,
        field: &'static str,
        method: &'static str,
        class: &str,
    ) -> Thrown<Option<JsValue>> {
        self.given(field)?.map(|value| object(&self.path(field), value, method, class)).transpose()
    }

    pub fn choice<T: Choice>(&mut self, field: &'static str) -> Thrown<Option<T>> {
        let Some(value) = self.given(field)? else { return Ok(None) };
        Ok(Some(T::VALUES[position(&self.path(field), T::NAMES, &value)?]))
    }

    /// A field that is set to `undefined` is absent.
    pub fn first_unread(&self) -> Thrown<Option<String>> {
        if self.are_absent() {
            return Ok(None);
        }
        for field in own_names(&self.object)? {
            let name = field.as_string().filter(|name| !self.known.contains(&name.as_str()));
            if name.is_some() && !Reflect::get(&self.object, &field)?.is_undefined() {
                return Ok(name);
            }
        }
        Ok(None)
    }

    /// Refuses a field that was not read.
    pub fn finish(mut self) -> Thrown<()> {
        if let Some(field) = self.first_unread()? {
            let path = self.path(&field);
            self.known.retain(|name| !name.starts_with('#'));
            let known = self.known.join(", ");
            throw!(InvalidArgument, "{path} is unknown here: the known names are {known}");
        }
        Ok(())
    }
}

pub(super) fn flag(name: &str, value: &JsValue) -> Thrown<bool> {
    match value.as_bool() {
        Some(flag) => Ok(flag),
        None => throw!(InvalidArgument, "{name} is {}, but must be true or false", show(value)),
    }
}

pub(super) fn number(name: &str, value: &JsValue) -> Thrown<f64> {
    match value.as_f64() {
        Some(number) => Ok(number),
        None => throw!(InvalidArgument, "{name} is {}, but must be a number", show(value)),
    }
}

/// An object is known by a method, as it may come from another realm.
pub(super) fn object(name: &str, value: JsValue, method: &'static str, class: &str) -> Thrown {
    if !has_method(&value, method) {
        throw!(InvalidArgument, "{name} is {}, but must be {class}", show(&value));
    }
    Ok(value)
}

/// Which of `names` a value is.
pub(super) fn position(name: &str, names: &[&'static str], value: &JsValue) -> Thrown<usize> {
    match names.iter().position(|name| interned(name) == *value) {
        Some(at) => Ok(at),
        None => throw!(
            InvalidArgument,
            "{name} is {}, but must be one of '{}'",
            show(value),
            names.join("', '")
        ),
    }
}

/// The length of a plain array, or `None` for anything else.
pub(super) fn plain_length(value: &JsValue) -> Thrown<Option<u32>> {
    if class_of(value) != "Array" {
        return Ok(None);
    }
    Ok(property(value, "length")?.as_f64().map(|length| length as u32))
}

/// Asked in JS, since a call for each entry would hold the thread. `every` skips holes.
fn are_finite(list: &List) -> Thrown<bool> {
    Ok(IS_FINITE.with(|test| list.every(test))? && !list.includes(&JsValue::UNDEFINED)?)
}

/// A copy of a plain or typed array of at most `limit` numbers.
pub(super) fn numbers(name: &str, list: &JsValue, limit: u32) -> Thrown<Float64Array> {
    let class = Class::of(list);
    let length = match plain_length(list)? {
        Some(length) => length.into(),
        None if class.is_some() => TypedArray::new(name, list.clone())?.length,
        None => {
            throw!(InvalidArgument, "{name} is {}, but must be an array of numbers", show(list))
        }
    };
    if length > limit.into() {
        throw!(OutOfRange, "{name} has {length} entries, but the limit is {limit}");
    }
    let copy = TypedArray::allocate(FLOAT64, length)?.view;
    let are_numbers = match class {
        Some(class) => !matches!(class.dtype, DType::I64 | DType::U64),
        None => are_finite(list.unchecked_ref())?,
    };
    if are_numbers {
        copy.copy_in(list)?;
        return Ok(copy.unchecked_into());
    }
    let copy: Float64Array = copy.unchecked_into();
    for at in 0..length as u32 {
        let entry = Reflect::get_u32(list, at)?;
        let value = match entry.as_f64() {
            Some(value) => value,
            None if class.is_some() && entry.is_bigint() => bigint_to_number(&entry),
            None => number(&format!("{name}[{at}]"), &entry)?,
        };
        copy.set_index(at, value);
    }
    Ok(copy)
}
