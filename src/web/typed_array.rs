//! Typed arrays from any realm, over any memory.

use js_sys::{Symbol, Uint8Array};
use wasm_bindgen::prelude::*;

use super::value::{Thrown, class_of, message_of, property, show, with_article};
use crate::data::{self, DType};
use crate::error::{Error, Result, refuse};

#[derive(Clone, Copy)]
pub(super) struct Class {
    name: &'static str,
    pub dtype: DType,
    /// The constructor, given a length, or a buffer with an offset and a length.
    new: fn(&JsValue, f64, f64) -> Thrown,
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Each class has an import of its own, which is much faster than `Reflect.construct`.
macro_rules! class {
    ($name:ident, $dtype:ident) => {{
        #[wasm_bindgen]
        extern "C" {
            type $name;
            #[wasm_bindgen(constructor, catch)]
            fn new(source: &JsValue, offset: f64, length: f64) -> Result<$name, JsValue>;
        }
        let new =
            |source: &_, offset, length| $name::new(source, offset, length).map(JsValue::from);
        Class { name: stringify!($name), dtype: DType::$dtype, new }
    }};
}

pub(super) const UINT32: Class = class!(Uint32Array, U32);
pub(super) const UINT8: Class = class!(Uint8Array, U8);
pub(super) const FLOAT64: Class = class!(Float64Array, F64);

static CLASSES: [Class; 12] = [
    class!(Float32Array, F32),
    class!(Int32Array, I32),
    UINT32,
    FLOAT64,
    class!(BigInt64Array, I64),
    class!(BigUint64Array, U64),
    class!(Float16Array, F16),
    class!(Int16Array, I16),
    class!(Uint16Array, U16),
    class!(Int8Array, I8),
    UINT8,
    class!(Uint8ClampedArray, U8),
];

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub(super) type View;

    #[wasm_bindgen(method, getter, catch)]
    fn buffer(view: &View) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter, catch, js_name = byteOffset)]
    fn byte_offset(view: &View) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, getter, catch, js_name = byteLength)]
    fn byte_length(view: &View) -> Result<f64, JsValue>;
    /// Throws for an array that is detached, or outside a buffer that has shrunk.
    #[wasm_bindgen(method, catch)]
    fn keys(view: &View) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = set)]
    pub fn copy_in(view: &View, source: &JsValue) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = Uint8Array)]
    type Bytes;

    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn new(buffer: &JsValue, byte_offset: f64, length: usize) -> Result<Bytes, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Reflect, js_name = get)]
    fn inherited_getter(
        owner: &JsValue,
        key: &Symbol,
        receiver: &JsValue,
    ) -> Result<JsValue, JsValue>;
}

pub(super) fn view_of(buffer: &JsValue, byte_offset: f64, length: usize) -> Thrown<Uint8Array> {
    Bytes::new(buffer, byte_offset, length).map(JsCast::unchecked_into)
}

impl Class {
    /// The usual class for a type. Not every host has one for 16-bit floats.
    pub fn storing(dtype: DType) -> Self {
        let stored = if dtype.bits() == 16 && dtype.is_float() { DType::U16 } else { dtype };
        CLASSES.iter().find(|class| class.dtype == stored).copied().unwrap_or(UINT8)
    }

    /// The built-in `toStringTag` getter reads an internal slot, so no realm or subclass fools it. A
    /// view of another instance's memory says which class it is like.
    pub fn of(value: &JsValue) -> Option<Self> {
        thread_local! {
            static GETTER: (Uint8Array, Symbol) = (Uint8Array::new_with_length(0), Symbol::to_string_tag());
        }
        let tag_of = |value: &JsValue| {
            GETTER
                .with(|(owner, key)| inherited_getter(owner, key, value))
                .ok()
                .filter(|tag| !tag.is_undefined())
        };
        let tag = tag_of(value)
            .or_else(|| tag_of(&property(Some(value).filter(|it| it.is_object())?, "#like").ok()?))?
            .as_string()?;
        CLASSES.iter().find(|class| class.name == tag).copied()
    }
}

/// A typed array, with the length that it had when the call was made.
#[derive(Clone)]
pub(super) struct TypedArray {
    pub view: View,
    pub class: Class,
    pub length: u64,
    name: String,
}

impl TypedArray {
    /// `name` is the argument's, for messages.
    pub fn new(name: &str, value: JsValue) -> Thrown<Self> {
        let Some(class) = Class::of(&value) else {
            let hint = match class_of(&value).as_str() {
                "ArrayBuffer" | "SharedArrayBuffer" => ": view it, as in new Float32Array(buffer)",
                _ => ", such as a Float32Array",
            };
            throw!(InvalidArgument, "{name} is {}, but must be a typed array{hint}", show(&value));
        };
        Self::with_class(class, name, value)
    }

    pub fn with_class(class: Class, name: &str, value: JsValue) -> Thrown<Self> {
        let view: View = value.unchecked_into();
        let length = view.byte_length()? as u64 / u64::from(class.dtype.bytes());
        if length == 0 && view.keys().is_err() {
            throw!(
                InvalidArgument,
                "{name} is detached or out of bounds, but must hold its memory"
            );
        }
        Ok(Self { view, class, length, name: name.to_owned() })
    }

    pub fn of_class(class: Class, name: &str, value: JsValue) -> Thrown<Self> {
        if Class::of(&value) != Some(class) {
            let (shown, wanted) = (show(&value), with_article(class.name));
            let is_array = class_of(&value) == "Array";
            let hint = if is_array { format!(": use {}.from", class.name) } else { String::new() };
            throw!(InvalidArgument, "{name} is {shown}, but must be {wanted}{hint}");
        }
        Self::with_class(class, name, value)
    }

    /// A new array of this realm, over plain memory of its own.
    pub fn allocate(class: Class, length: u64) -> Result<Self> {
        match (class.new)(&(length as f64).into(), 0.0, 0.0) {
            Ok(made) => {
                Ok(Self { view: made.unchecked_into(), class, length, name: String::new() })
            }
            Err(thrown) => {
                let (name, why) = (class.name, message_of(&thrown));
                refuse!(OutOfMemory, "could not allocate {name}({length}): {why}")
            }
        }
    }

    pub fn describe(&self) -> data::Array {
        data::Array { dtype: self.class.dtype, length: self.length }
    }

    pub fn byte_length(&self) -> usize {
        self.length as usize * self.class.dtype.bytes() as usize
    }

    /// A view of some of the array's bytes. It fails once the array has lost any of its memory.
    pub fn bytes(&self, at: usize, count: usize) -> Result<Uint8Array> {
        let view = || {
            if self.view.byte_length()? < self.byte_length() as f64 {
                return Err(JsValue::UNDEFINED);
            }
            view_of(&self.view.buffer()?, self.view.byte_offset()? + at as f64, count)
        };
        let Ok(view) = view() else {
            let name = &self.name;
            refuse!(InvalidArgument, "{name} was detached or shrunk before the call had settled");
        };
        Ok(view)
    }

    /// The same elements, in a view that does not grow with its buffer.
    pub fn fixed(&self) -> Result<JsValue> {
        self.viewed_as(self.class)
    }

    /// The same with a class of their width.
    pub fn viewed_as(&self, class: Class) -> Result<JsValue> {
        let bytes = self.bytes(0, 0)?;
        let offset = self.view.byte_offset().unwrap_or(0.0);
        (class.new)(&bytes.buffer(), offset, self.length as f64)
            .map_err(|thrown| Error::OutOfMemory(message_of(&thrown)))
    }

    /// Whether the memory is an `ArrayBuffer` of fixed length. `writeBuffer` refuses resizable
    /// memory, and in Node's `webgpu` package shared memory ends the process.
    pub fn is_plain(&self) -> bool {
        let resizable = self.view.buffer().and_then(|buffer| {
            let is_shared = class_of(&buffer) != "ArrayBuffer";
            Ok(is_shared || property(&buffer, "resizable")?.is_truthy())
        });
        resizable == Ok(false)
    }

    pub fn overlaps(&self, other: &Self) -> Thrown<bool> {
        let (start, other_start) = (self.view.byte_offset()?, other.view.byte_offset()?);
        Ok(self.view.buffer()? == other.view.buffer()?
            && start < other_start + other.byte_length() as f64
            && other_start < start + self.byte_length() as f64)
    }
}
