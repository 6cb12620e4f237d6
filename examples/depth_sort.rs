//! Culls particles and sorts the rest back to front, inside a wgpu app's own command encoder.
//!
//! Run it with `cargo run --example depth_sort`.

use std::error::Error;

use wgsort::wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use wgsort::wgpu::{self, BufferUsages};
use wgsort::{Buffers, DType, Operation, Options, Sorter};

const PARTICLES: usize = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    pollster::block_on(run())
}

async fn run() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    println!("On {}", adapter.get_info().name);

    // In a renderer, a compute pass would write these depths, with NaN for those behind the eye.
    let depth = |particle| Some((particle as f32).sqrt().sin()).filter(|depth| *depth > 0.0);
    let depths: Vec<f32> = (0..PARTICLES).map(|at| depth(at).unwrap_or(f32::NAN)).collect();
    let storage = |contents: &[u8]| {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let depth_buffer = storage(bytemuck::cast_slice(&depths));
    let order_buffer = storage(&vec![0; PARTICLES * size_of::<u32>()]);
    let draw_args = storage(bytemuck::cast_slice(&[4u32, 0, 0, 0]));

    // Once: compile the kernels and allocate scratch.
    let sorter = Sorter::builder().device(&device, &queue).build().await?;
    let farthest_first = Options::new().shape(&[PARTICLES]).descending(true).cull(true);
    let job = sorter.prepare(Operation::Argsort, DType::F32, &farthest_first).await?;

    // Each frame: record the job between the app's own passes. It sets the draw's instance count.
    let mut encoder = device.create_command_encoder(&Default::default());
    let buffers = Buffers::new(&depth_buffer).out_indices(&order_buffer).visible((&draw_args, 4));
    job.encode(&mut encoder, &buffers)?;
    queue.submit([encoder.finish()]);

    // A renderer would now call `draw_indirect`. This reads the results back, to print them.
    for (name, slice) in [("Visible", draw_args.slice(4..8)), ("First", order_buffer.slice(..20))] {
        DownloadBuffer::read_buffer(&device, &queue, &slice, move |bytes| match bytes {
            Ok(bytes) => println!("{name}: {:?}", bytemuck::pod_collect_to_vec::<u8, u32>(&bytes)),
            Err(error) => eprintln!("{name}: {error}"),
        });
    }
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}
