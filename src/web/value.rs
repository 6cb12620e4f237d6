//! Looking at JS values that may be anything, without letting an exception unwind through WASM.

use std::cell::RefCell;

use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// A value, or what JS threw in its place.
pub(super) type Thrown<T = JsValue> = Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = String)]
    fn stringify(value: &JsValue) -> Result<String, JsValue>;

    #[wasm_bindgen(catch, js_namespace = ["Object", "prototype", "toString"], js_name = call)]
    fn bracketed_class(value: &JsValue) -> Result<String, JsValue>;
}

/// Throws unless `object` is one.
pub(super) fn property(object: &JsValue, name: &'static str) -> Thrown {
    Reflect::get(object, &interned(name))
}

/// A name as a JS string. Decoding every name anew would be half the time of a small call.
pub(super) fn interned(name: &'static str) -> JsValue {
    thread_local! {
        static NAMES: RefCell<Vec<(&'static str, JsValue)>> = const { RefCell::new(Vec::new()) };
    }
    NAMES.with_borrow_mut(|names| {
        if let Some((_, string)) = names.iter().find(|(known, _)| std::ptr::eq(*known, name)) {
            return string.clone();
        }
        let string = JsValue::from(name);
        names.push((name, string.clone()));
        string
    })
}

/// Stands in for `instanceof`, which fails across realms and for wrapped objects.
pub(super) fn has_method(object: &JsValue, name: &'static str) -> bool {
    property(object, name).is_ok_and(|method| method.is_function())
}

/// A plain object with these properties.
pub(super) fn record(properties: &[(&'static str, JsValue)]) -> JsValue {
    let object = Object::new();
    for (name, value) in properties {
        Reflect::set(&object, &interned(name), value).ok();
    }
    object.into()
}

/// Awaits what a call returned. The promise is handled at once, so that it may be dropped.
pub(super) fn settled(returned: Thrown) -> JsFuture {
    match returned {
        Ok(value) => Promise::resolve(&value).into(),
        Err(thrown) => Promise::reject(&thrown).into(),
    }
}

/// The built-in class of a value from any realm: `Array`, `Map`, or `Object` for a plain one.
pub(super) fn class_of(value: &JsValue) -> String {
    let text = bracketed_class(value).unwrap_or_default();
    text.get("[object ".len()..text.len().saturating_sub(1)).unwrap_or("Proxy").to_owned()
}

/// How an error message shows a value.
pub(crate) fn show(value: &JsValue) -> String {
    const MOST_CHARACTERS: u32 = 60;
    if value.is_object() || value.is_function() {
        return with_article(&class_of(value));
    }
    if value.is_string() {
        let start = value.unchecked_ref::<js_sys::JsString>().slice(0, MOST_CHARACTERS);
        return format!("'{}'", String::from(start));
    }
    stringify(value).unwrap_or_default() + if value.is_bigint() { "n" } else { "" }
}

pub(super) fn with_article(class: &str) -> String {
    let is_vowel = matches!(class.as_bytes().first(), Some(b'A' | b'E' | b'I' | b'O'));
    format!("{} {class}", if is_vowel { "an" } else { "a" })
}

/// The text of an exception, a `GPUError` or a `GPUDeviceLostInfo`.
pub(super) fn message_of(error: &JsValue) -> String {
    let message = property(error, "message").ok().and_then(|message| message.as_string());
    message.unwrap_or_else(|| stringify(error).unwrap_or_default())
}
