//! Made-up inputs for a request, with which we check and time a device.

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::{Gpu, Host, Program, Purpose, Slices, zeroed};
use crate::request::{Encoding, Input, Op, Request};

const SIGN: u64 = 1 << 63;
/// Longer inputs repeat, so that making up a rehearsal's does not stall the page.
const PERIOD: usize = 100_003;

pub(super) struct Trial {
    pub request: Request,
    inputs: Vec<Vec<u8>>,
    pub outputs: Vec<Vec<u8>>,
}

impl Trial {
    pub fn new(request: Request, offsets: &[u32], seed: u64) -> Result<Self> {
        let mut random = Random(seed);
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let (columns, table_rows) = match &request.op {
            Op::ArgsortBy { columns, table_rows, .. } => (&columns[..], u64::from(*table_rows)),
            _ => (&[][..], 1),
        };
        // Extremes would fill a small top-k with ties, so it gets only as many hard keys as winners.
        let is_top = matches!(request.op, Op::TopK { .. });
        let (winners, total) = (request.output_length(), u64::from(request.rows.total()));
        for (input, size) in request.inputs() {
            let mut bytes = zeroed(size)?;
            let encoding = match input {
                Input::Column(at) => &columns[at].encoding,
                _ => &request.encoding,
            };
            let width = match input {
                Input::Keys | Input::Column(_) => encoding.dtype.bytes() as usize,
                Input::Offsets | Input::Count | Input::Selection => 4,
                Input::Values | Input::Validity(_) => 1,
            };
            let period = if input == Input::Offsets { bytes.len() } else { PERIOD * width };
            let (head, rest) = bytes.split_at_mut(period.min(size as usize));
            for (at, element) in head.chunks_exact_mut(width).enumerate() {
                let value = match input {
                    Input::Keys if is_top && random.next() % total >= winners => {
                        close_key(encoding, seed, at as u64)
                    }
                    Input::Keys => random.key(encoding),
                    // Few values, so that later columns have ties to break.
                    Input::Column(_) => Random(random.next() % 97).key(encoding),
                    Input::Values => random.next(),
                    Input::Validity(_) => random.next() % 4,
                    Input::Selection => random.next() % table_rows.max(1),
                    Input::Offsets => offsets.get(at).map_or(0, |offset| u64::from(*offset)),
                    Input::Count => Self::count(&request).into(),
                };
                element.copy_from_slice(&value.to_le_bytes()[..width]);
            }
            for repeat in rest.chunks_mut(period) {
                repeat.copy_from_slice(&head[..repeat.len()]);
            }
            inputs.push(bytes);
        }
        for (_, size) in request.outputs() {
            outputs.push(zeroed(size)?);
        }
        Ok(Self { request, inputs, outputs })
    }

    /// How many keys of a counted row take part.
    pub fn count(request: &Request) -> u32 {
        request.rows.total() - request.rows.total() / 7
    }

    pub fn arrays<'a>(&'a mut self, host: &'a dyn Host) -> (&'a Request, Slices<'a>) {
        let inputs = self.request.inputs().into_iter().zip(&self.inputs);
        let outputs = self.request.outputs().into_iter().zip(&mut self.outputs);
        let inputs = inputs.map(|((input, _), bytes)| (input, &bytes[..])).collect();
        let outputs = outputs.map(|((output, _), bytes)| (output, &mut bytes[..])).collect();
        (&self.request, Slices::new(host, inputs, outputs))
    }

    /// Returns false if `trim` took its buffers away, which it can only for `Purpose::Trial`.
    pub async fn run(
        &mut self,
        gpu: &Arc<Gpu>,
        program: Program,
        purpose: Purpose,
    ) -> Result<bool> {
        let trims = gpu.trims();
        let (request, mut arrays) = self.arrays(&*gpu.host);
        match gpu.run(request, program, purpose, &mut arrays).await {
            Err(_) if purpose == Purpose::Trial && gpu.trims() != trims => {
                gpu.check_alive().map(|()| false)
            }
            outcome => outcome.map(|()| true),
        }
    }
}

/// A finite key. Of each three neighbours, two tie and one differs from them in its lowest bit.
fn close_key(encoding: &Encoding, seed: u64, at: u64) -> u64 {
    let finite = Random(seed + at / 3).next() & !(SIGN >> 1);
    (finite >> (64 - encoding.dtype.bits())) ^ u64::from(at % 3 == 1)
}

struct Random(u64);

impl Random {
    /// A counter, scrambled by two rounds of multiplying and folding.
    fn next(&mut self) -> u64 {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        self.0 = self.0.wrapping_add(ODD);
        let round = |bits: u64| (bits ^ bits >> 31).wrapping_mul(ODD);
        let bits = round(round(self.0));
        bits ^ bits >> 32
    }

    /// The bits of a key: a third are extremes or otherwise tied, which shows a lost stability.
    fn key(&mut self, encoding: &Encoding) -> u64 {
        let (bits, unused) = (self.next(), 64 - encoding.dtype.bits());
        let extremes = [0, encoding.infinity, !SIGN, 1 << unused];
        let top_aligned = match self.next() % 6 {
            0 => extremes[bits as usize % extremes.len()] | bits & SIGN,
            1 => 0x4321_8765_CBA9_0FED ^ (bits % 5) << unused,
            _ => bits,
        };
        top_aligned >> unused
    }
}
