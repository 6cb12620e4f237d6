//! Sorts particles back to front inside a wgpu app's own command encoder, then sorts a slice.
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

    // In a renderer, a compute pass would write these depths.
    let depths: Vec<f32> = (0..PARTICLES).map(|particle| (particle as f32).sqrt().sin()).collect();
    let storage = |contents: &[u8]| {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let depth_buffer = storage(bytemuck::cast_slice(&depths));
    let order_buffer = storage(&vec![0; PARTICLES * size_of::<u32>()]);

    // Once: compile the kernels and allocate scratch.
    let sorter = Sorter::builder().device(&device, &queue).build().await?;
    let farthest_first = Options::new().shape(&[PARTICLES]).descending(true);
    let job = sorter.prepare(Operation::Argsort, DType::F32, &farthest_first).await?;

    // Each frame: record the sort between the app's own passes.
    let mut encoder = device.create_command_encoder(&Default::default());
    job.encode(&mut encoder, &Buffers::new(&depth_buffer).out_indices(&order_buffer))?;
    queue.submit([encoder.finish()]);

    // A renderer would draw from `order_buffer`. This reads its start back, to print it.
    let (sender, receiver) = std::sync::mpsc::channel();
    DownloadBuffer::read_buffer(&device, &queue, &order_buffer.slice(..20), move |bytes| {
        _ = sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec::<u8, u32>(&bytes)));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let first_drawn = receiver.recv()??;
    println!("Drawn first: particles {first_drawn:?}");

    // Calls on slices need no buffers, and run on whichever side is faster.
    let (farthest, particles) = sorter.topk(&depths, 5, &Options::new()).await?;
    println!("Farthest:    particles {particles:?}, at depths {farthest:?}");
    assert_eq!(first_drawn, particles);
    Ok(())
}
