//! Sorts on the app's own device, natively or in a page, and reports what happened.

use std::error::Error;

use wgsort::{Backend, Options, Sorter};

async fn report() -> Result<String, Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let sorter = Sorter::builder().device(&device, &queue).build().await?;

    let keys = [2.5, f32::NAN, -1.0, 2.5];
    let on_gpu = sorter.argsort(&keys, &Options::new().backend(Backend::Gpu)).await?;
    let on_cpu = sorter.argsort(&keys, &Options::new().backend(Backend::Cpu)).await?;
    let stats = sorter.stats();
    let on_either = sorter.argsort(&keys, &Options::new()).await?;
    Ok(format!("{} {on_gpu:?}, {} {on_cpu:?}, {on_either:?}", stats.gpu_calls, stats.cpu_calls))
}

#[cfg(not(target_family = "wasm"))]
fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", pollster::block_on(report())?);
    Ok(())
}

#[cfg(target_family = "wasm")]
fn main() {}

#[cfg(target_family = "wasm")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = report)]
pub async fn report_to_page() -> Result<String, String> {
    report().await.map_err(|error| error.to_string())
}
