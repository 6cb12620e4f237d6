//! GPU sorts through the browser backend and the bindings that ship: `wasm-pack test --headless
//! --chrome`. The input patterns and the reference are those of the JavaScript tests.

#![cfg(all(target_family = "wasm", not(feature = "js-sync")))]

use js_sys::{Array, Function, JSON, Object, Promise, Reflect, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use wgsort::web::{Sorter, start};

wasm_bindgen_test_configure!(run_in_browser);

const SEED: u32 = 1;

/// Of the package's hooks, those that small calls on typed arrays need.
const HOOKS: &str = "return {
    error: (code, message) => ({ code, message }),
    panic(message) { throw new Error(message); },
    view: (memory, like, byteOffset, byteLength) => ({
        '#like': like, byteOffset, byteLength, keys() {}, get buffer() { return memory.buffer; },
    }),
    begin() {},
}";

/// Several tiles and a partial one, for every kernel.
const LONG: u32 = 20_001;

#[wasm_bindgen(module = "/tests/support/patterns.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2)]
    static PATTERNS: Object;
    fn seeded(seed: u32) -> JsValue;
}

#[wasm_bindgen(module = "/tests/support/reference.js")]
extern "C" {
    fn reference(call: &JsValue) -> JsValue;
}

fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap()
}

/// A JSON object, with further fields that JSON cannot hold.
fn object(json: &str, fields: &[(&str, &JsValue)]) -> JsValue {
    let object = JSON::parse(json).unwrap();
    for (name, value) in fields {
        Reflect::set(&object, &(*name).into(), value).unwrap();
    }
    object
}

/// Calls a method and awaits its result. The bindings are called from JS too, as the package does.
async fn attempt(target: &JsValue, method: &str, args: &[&JsValue]) -> Result<JsValue, JsValue> {
    let method: Function = get(target, method).into();
    let returned = method.apply(target, &args.iter().collect::<Array>())?;
    JsFuture::from(Promise::resolve(&returned)).await
}

async fn invoke(target: &JsValue, method: &str, args: &[&JsValue]) -> JsValue {
    attempt(target, method, args).await.unwrap()
}

/// It rejects without an adapter and never falls back, so every result below is the GPU's.
async fn gpu_sorter(fields: &[(&str, &JsValue)]) -> JsValue {
    start(Function::new_no_args(HOOKS).call0(&JsValue::NULL).unwrap().unchecked_into());
    let sorter = Sorter::create(object(r#"{ "backend": "gpu" }"#, fields)).unwrap();
    JsFuture::from(sorter).await.unwrap()
}

/// A device with the default limits and no features.
async fn app_device() -> JsValue {
    let gpu = get(&get(&js_sys::global(), "navigator"), "gpu");
    invoke(&invoke(&gpu, "requestAdapter", &[]).await, "requestDevice", &[]).await
}

fn pattern(name: &str, dtype: &str, length: u32) -> JsValue {
    let make: Function = PATTERNS.with(|patterns| get(patterns, name)).into();
    make.call3(&JsValue::NULL, &dtype.into(), &length.into(), &seeded(SEED)).unwrap()
}

/// The bytes of a typed array, or of each one in an object.
fn bits(result: &JsValue) -> Vec<Vec<u8>> {
    let buffer = get(result, "buffer");
    if !buffer.is_undefined() {
        return vec![Uint8Array::new(&buffer).to_vec()];
    }
    let parts = ["keys", "values", "indices"].map(|name| get(result, name));
    parts.iter().filter(|part| !part.is_undefined()).flat_map(bits).collect()
}

/// `second` is the name and value of the argument between the keys and the options.
async fn check(
    sorter: &JsValue,
    op: &str,
    keys: &JsValue,
    second: Option<(&str, &JsValue)>,
    options: &str,
) {
    let (name, given) = (JsValue::from(op), object(options, &[]));
    let mut call = vec![("op", &name), ("keys", keys), ("options", &given)];
    call.extend(second);
    let expected = bits(&reference(&object("{}", &call)));
    assert!(!expected.is_empty());

    let mut args = vec![&name, keys];
    args.extend(second.map(|(_, value)| value));
    args.push(&given);
    let before = gpu_calls(sorter).await;
    let result = bits(&invoke(sorter, "call", &args).await);
    assert!(result == expected, "{op} of {:?} keys with {options}", get(keys, "length"));
    assert_eq!(gpu_calls(sorter).await, before + 1);
}

async fn gpu_calls(sorter: &JsValue) -> u32 {
    get(&invoke(sorter, "stats", &[]).await, "gpuCalls").as_f64().unwrap() as u32
}

#[wasm_bindgen_test]
async fn every_pattern_sorts_with_and_without_subgroups() {
    for subgroups in [JsValue::TRUE, JsValue::FALSE] {
        let sorter = gpu_sorter(&[("subgroups", &subgroups)]).await;
        for name in PATTERNS.with(Object::keys) {
            for length in [1, 301, LONG] {
                let keys = pattern(&name.as_string().unwrap(), "f32", length);
                check(&sorter, "sortWithIndices", &keys, None, "{}").await;
            }
        }
        invoke(&sorter, "destroy", &[]).await;
    }
}

#[wasm_bindgen_test]
async fn arrays_that_are_not_whole_words_move_both_ways() {
    let sorter = gpu_sorter(&[]).await;
    let (keys, values) = (pattern("hard", "i16", 301), pattern("random", "u8", 301));
    check(&sorter, "sortByKey", &keys, Some(("values", &values)), r#"{ "descending": true }"#)
        .await;
    invoke(&sorter, "destroy", &[]).await;
}

#[wasm_bindgen_test]
async fn rows_and_selection_run_on_the_apps_device() {
    let device = app_device().await;
    let sorter = gpu_sorter(&[("device", &device)]).await;
    assert_eq!(invoke(&sorter, "device", &[]).await, device);
    let keys = pattern("hard", "f32", 600);
    check(&sorter, "argsort", &keys, None, r#"{ "offsets": [0, 0, 7, 600] }"#).await;
    check(&sorter, "topk", &keys, Some(("k", &5.into())), r#"{ "shape": [3, 200] }"#).await;
    check(&sorter, "quantiles", &keys, Some(("qs", &object("[0.25, 0.5]", &[]))), "{}").await;
    invoke(&device, "destroy", &[]).await;
}

#[wasm_bindgen_test]
async fn a_job_records_into_the_apps_encoder() {
    const STORAGE_AND_COPIES: u32 = 0x8c;
    const READBACK: u32 = 0x09;
    let device = app_device().await;
    let sorter = gpu_sorter(&[("device", &device)]).await;
    let buffer = async |usage: u32| {
        let descriptor = format!(r#"{{ "size": {}, "usage": {usage} }}"#, 4 * LONG);
        invoke(&device, "createBuffer", &[&object(&descriptor, &[])]).await
    };
    let (data, readback) = (buffer(STORAGE_AND_COPIES).await, buffer(READBACK).await);
    let (keys, queue) = (pattern("hard", "u32", LONG), get(&device, "queue"));
    invoke(&queue, "writeBuffer", &[&data, &0.into(), &keys]).await;

    let spec = format!(r#"{{ "op": "sort", "dtype": "u32", "shape": [{LONG}] }}"#);
    let job = invoke(&sorter, "prepare", &[&object(&spec, &[])]).await;
    let encoder = invoke(&device, "createCommandEncoder", &[]).await;
    invoke(&job, "encode", &[&encoder, &object("{}", &[("keys", &data), ("out", &data)])]).await;
    invoke(&encoder, "copyBufferToBuffer", &[&data, &readback]).await;
    invoke(&queue, "submit", &[&Array::of1(&invoke(&encoder, "finish", &[]).await)]).await;
    invoke(&readback, "mapAsync", &[&1.into()]).await;

    let mut expected = Uint32Array::from(keys).to_vec();
    expected.sort_unstable();
    assert!(Uint32Array::new(&invoke(&readback, "getMappedRange", &[]).await).to_vec() == expected);
    invoke(&device, "destroy", &[]).await;
}

#[wasm_bindgen_test]
async fn an_exception_from_webgpu_fails_one_call_and_no_more() {
    let device = app_device().await;
    let sorter = gpu_sorter(&[("device", &device)]).await;
    let keys = pattern("hard", "f32", 301);
    check(&sorter, "sort", &keys, None, "{}").await;

    let (queue, method) = (get(&device, "queue"), JsValue::from("writeBuffer"));
    Reflect::set(&queue, &method, &Function::new_no_args("throw new Error('refused')")).unwrap();
    let error = attempt(&sorter, "call", &[&"sort".into(), &keys]).await.unwrap_err();
    assert_eq!(get(&error, "code"), "gpu-fault");
    assert!(get(&error, "message").as_string().unwrap().contains("refused"));

    Reflect::delete_property(queue.unchecked_ref::<Object>(), &method).unwrap();
    check(&sorter, "sort", &keys, None, "{}").await;
    invoke(&device, "destroy", &[]).await;
}
