//! Getting a device, and reading what it can do.

use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::Device;
use super::context::Context;
use super::webgpu::{Descriptor, Handle};
use crate::gpu::Adapter;
use crate::plan::{Platform, Vendor};
use crate::web::value::{Thrown, property, settled};

/// The only limits that are read or asked for: a browser rejects a name that it does not know.
const LIMITS: [&str; 7] = [
    "maxComputeInvocationsPerWorkgroup",
    "maxComputeWorkgroupSizeX",
    "maxComputeWorkgroupStorageSize",
    "maxComputeWorkgroupsPerDimension",
    "maxStorageBuffersPerShaderStage",
    "maxStorageBufferBindingSize",
    "maxBufferSize",
];

const SOFTWARE_NAMES: [&str; 4] = ["swiftshader", "llvmpipe", "software", "basic render"];
const MOBILE_VENDORS: [&str; 4] = ["apple", "arm", "qualcomm", "img-tec"];

/// A new device with its adapter's highest limits, and with subgroups if it has them.
pub(crate) async fn request_device(gpu: JsValue) -> Thrown<(wgpu::Device, Adapter)> {
    let gpu: Handle = gpu.unchecked_into();
    for level in ["core", "compatibility"] {
        let options = Descriptor::new().with("powerPreference", "high-performance");
        let adapter = settled(gpu.request_adapter(&options.with("featureLevel", level))).await?;
        if adapter.is_truthy() {
            let adapter: Handle = adapter.unchecked_into();
            let device = settled(adapter.request_device(&highest_limits(&adapter)?)).await?;
            return open(device, &property(&adapter, "info")?, Context::new(Some(&gpu)));
        }
    }
    Err("requestAdapter found no adapter".into())
}

/// The app's own device, with whatever limits and features it has.
pub(crate) fn adopt_device(device: JsValue) -> Thrown<(wgpu::Device, Adapter)> {
    let info = property(&device, "adapterInfo")?;
    open(device, &info, Context::new(None))
}

fn highest_limits(adapter: &JsValue) -> Thrown<Descriptor> {
    let mut limits = Descriptor::new();
    for (name, value) in LIMITS.into_iter().zip(read_limits(adapter)?) {
        limits = limits.with(name, value);
    }
    let features = Array::new();
    if has_subgroups(adapter)? {
        features.push(&"subgroups".into());
    }
    let descriptor = Descriptor::labelled(Some("wgsort"));
    Ok(descriptor.with("requiredLimits", limits).with("requiredFeatures", features))
}

fn read_limits(adapter_or_device: &JsValue) -> Thrown<[f64; LIMITS.len()]> {
    let limits = property(adapter_or_device, "limits")?;
    let mut values = [0.0; LIMITS.len()];
    for (value, name) in values.iter_mut().zip(LIMITS) {
        *value = property(&limits, name)?.as_f64().unwrap_or(0.0);
    }
    Ok(values)
}

fn has_subgroups(adapter_or_device: &JsValue) -> Thrown<bool> {
    let features: Handle = property(adapter_or_device, "features")?.unchecked_into();
    Ok(features.has("subgroups")?.is_truthy())
}

fn open(device: JsValue, info: &JsValue, context: Context) -> Thrown<(wgpu::Device, Adapter)> {
    let [invocations, size_x, storage, workgroups, buffers, binding, buffer] =
        read_limits(&device)?;
    let limits = wgpu::Limits {
        max_compute_invocations_per_workgroup: invocations as u32,
        max_compute_workgroup_size_x: size_x as u32,
        max_compute_workgroup_storage_size: storage as u32,
        max_compute_workgroups_per_dimension: workgroups as u32,
        max_storage_buffers_per_shader_stage: buffers as u32,
        max_storage_buffer_binding_size: binding as u64,
        max_buffer_size: buffer as u64,
        ..wgpu::Limits::defaults()
    };
    let subgroups = has_subgroups(&device)?;
    let features = if subgroups { wgpu::Features::SUBGROUP } else { wgpu::Features::empty() };
    Ok((Device::wrap(device.unchecked_into(), features, limits, context)?, describe(info)))
}

/// WebGPU does not tell, and Firefox does not even name the vendor.
fn platform() -> Platform {
    let navigator = property(&js_sys::global(), "navigator").unwrap_or_default();
    let field = |name| property(&navigator, name).unwrap_or_default();
    // Only Chromium has this. Chrome on an iPhone is WebKit, and lacks it.
    let is_chromium = field("userAgentData").is_object();
    match field("platform").as_string().unwrap_or_default().as_str() {
        "Win32" => Platform::Direct3d,
        "MacIntel" | "iPhone" | "iPad" if !is_chromium => Platform::Metal,
        _ => Platform::Other,
    }
}

/// Browsers may leave out any field of a `GPUAdapterInfo`, or all of it.
fn describe(info: &JsValue) -> Adapter {
    let field = |name| property(info, name).unwrap_or_default();
    let parts = ["vendor", "architecture", "description"].map(|name| field(name).as_string());
    let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    let name = if parts.is_empty() { "unnamed adapter".to_owned() } else { parts.join(" ") };
    let lowercase = name.to_ascii_lowercase();
    let mentions = |word: &str| lowercase.contains(word);
    let max_lanes = field("subgroupMaxSize").as_f64().filter(|lanes| *lanes >= 4.0);
    Adapter {
        software: field("isFallbackAdapter").is_truthy()
            || SOFTWARE_NAMES.into_iter().any(mentions),
        vendor: match field("vendor").as_string().unwrap_or_default().as_str() {
            _ if mentions("nvidia") => Vendor::Nvidia,
            "" => Vendor::Unknown,
            vendor if MOBILE_VENDORS.contains(&vendor) => Vendor::Mobile,
            _ => Vendor::Other,
        },
        platform: platform(),
        max_lanes: max_lanes.map_or(128, |lanes| lanes as u32),
        browser: true,
        name,
    }
}
