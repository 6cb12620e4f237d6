//! Times lampshade's radix sort of random u32 keys, on native wgpu.
//!
//! `lampshade-peer WARM_MS SAMPLES CASE...`, where a case is `OP,LENGTH,BATCH` and `OP` is `sort`
//! or `sortByKey`. Prints one line of JSON a case, in order.

use std::time::{Duration, UNIX_EPOCH};

use lampshade::{Context, KeyValueSorter, Sorter};
use wgpu::{Buffer, BufferUsages, CommandEncoder};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn hash(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

struct Bench {
    gpu: Context,
    warm: Duration,
    samples: u32,
}

impl Bench {
    fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn submit_and_wait(&self, encoder: CommandEncoder) -> Result<()> {
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    fn encoder(&self) -> CommandEncoder {
        self.gpu.device.create_command_encoder(&Default::default())
    }

    fn read<T: bytemuck::Pod>(&self, source: &Buffer) -> Result<Vec<T>> {
        let staging = self.buffer(source.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(source, 0, &staging, 0, source.size());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| {});
        self.submit_and_wait(encoder)?;
        Ok(bytemuck::cast_slice(&staging.get_mapped_range(..)?).to_vec())
    }

    /// Median GPU time of `batch` in ms, straight after the card has been kept busy with it.
    fn median_ms(&self, mut batch: impl FnMut(&mut CommandEncoder) -> Result<()>) -> Result<f64> {
        let count = self.samples + 1;
        let query_set = self.gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count,
        });
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let resolved = self.buffer(8 * u64::from(count), usage);
        let mut round = || -> Result<wgpu::CommandBuffer> {
            let mut encoder = self.encoder();
            for mark in 0..count {
                batch(&mut encoder)?;
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
                        query_set: &query_set,
                        beginning_of_pass_write_index: None,
                        end_of_pass_write_index: Some(mark),
                    }),
                });
            }
            encoder.resolve_query_set(&query_set, 0..count, &resolved, 0);
            Ok(encoder.finish())
        };

        // Recording may be slower than running, so every round is recorded before any is sent.
        self.gpu.queue.submit([round()?]);
        let marks = self.read::<u64>(&resolved)?;
        let tick_ms = f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let round_ms = (marks[marks.len() - 1] - marks[0]) as f64 * tick_ms;
        let rounds = (self.warm.as_millis() as f64 / round_ms).min(32.0) as usize + 1;
        let recorded = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
        self.gpu.queue.submit(recorded);

        let marks = self.read::<u64>(&resolved)?;
        let mut ticks: Vec<u64> = marks.windows(2).map(|pair| pair[1] - pair[0]).collect();
        ticks.sort_unstable();
        Ok(ticks[ticks.len() / 2] as f64 * tick_ms)
    }

    /// The time of one call, and when it was taken.
    fn run(&self, case: &str) -> Result<(f64, u128)> {
        let [op, length, calls] = case.split(',').collect::<Vec<_>>()[..] else {
            return Err("a case is OP,LENGTH,BATCH".into());
        };
        let (length, calls): (u32, u32) = (length.parse()?, calls.parse()?);
        let width = if op == "sortByKey" { 2 } else { 1 };
        let words = |pairs: &[[u32; 2]]| -> Vec<u32> {
            pairs.iter().flat_map(|pair| &pair[..width]).copied().collect()
        };
        let mut pairs: Vec<_> = (0..length).map(|i| [hash(hash(i).wrapping_add(1)), i]).collect();
        let unsorted = words(&pairs);

        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let [input, output] = [(); 2].map(|()| self.buffer(4 * unsorted.len() as u64, usage));
        self.gpu.queue.write_buffer(&input, 0, bytemuck::cast_slice(&unsorted));
        // `from_context` picks the fast kernels, which `new` does not.
        let mut key_sorter = Sorter::from_context(&self.gpu);
        let mut pair_sorter = KeyValueSorter::from_context(&self.gpu);
        let ms = self.median_ms(|encoder| {
            for _ in 0..calls {
                match width {
                    1 => key_sorter.record_sort(encoder, &input, &output, length)?,
                    _ => pair_sorter.record_sort(encoder, &input, &output, length)?,
                }
            }
            Ok(())
        })?;
        let timed_at = UNIX_EPOCH.elapsed()?.as_millis();

        pairs.sort_unstable_by_key(|&[key, value]| u64::from(key) << 32 | u64::from(value));
        if self.read::<u32>(&output)? != words(&pairs) {
            return Err("wrong output".into());
        }
        Ok((ms / f64::from(calls), timed_at))
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [warm_ms, samples, cases @ ..] = &arguments[..] else {
        return Err("usage: lampshade-peer WARM_MS SAMPLES CASE...".into());
    };
    let bench = Bench {
        gpu: pollster::block_on(Context::init())?,
        warm: Duration::from_millis(warm_ms.parse()?),
        samples: samples.parse()?,
    };
    let adapter = &bench.gpu.adapter_info.name;
    for case in cases {
        match bench.run(case) {
            Ok((ms, at)) => println!(r#"{{"value":{ms},"timedAt":{at},"adapter":{adapter:?}}}"#),
            Err(error) => println!(r#"{{"error":{:?}}}"#, error.to_string()),
        }
    }
    Ok(())
}
