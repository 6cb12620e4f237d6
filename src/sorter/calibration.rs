//! A calibration: a request like a caller's, with made-up arrays, on which we time a device.

use crate::data::{Content, Input, zeroed};
use crate::error::Result;
use crate::ops::Request;

/// A calibration moves at most this much, as it takes memory and time from the app.
pub(super) const MAX_CALIBRATION_BYTES: u64 = 8 << 20;

pub(super) struct Calibration {
    pub request: Request,
    pub inputs: Vec<Vec<u8>>,
    pub outputs: Vec<Vec<u8>>,
}

impl Calibration {
    pub fn of(like: &Request) -> Result<Self> {
        let mut request = like.clone();
        while request.bytes() > MAX_CALIBRATION_BYTES {
            let smaller = request.halved();
            if smaller.bytes() == std::mem::replace(&mut request, smaller.clone()).bytes() {
                break;
            }
        }
        let inputs = request.inputs.iter().map(made_up).collect::<Result<_>>()?;
        let outputs =
            request.outputs.iter().map(|it| zeroed(it.array.bytes())).collect::<Result<_, _>>()?;
        Ok(Self { request, inputs, outputs })
    }
}

fn made_up(input: &Input) -> Result<Vec<u8>> {
    let (mut bytes, mut random) = (zeroed(input.array.bytes())?, fastrand::Rng::with_seed(0));
    random.fill(&mut bytes);
    let last = input.array.length.max(2) - 1;
    for (word, at) in bytes.as_chunks_mut().0.iter_mut().zip(0..) {
        let position = match input.content {
            Content::Offsets { total } => (at * u64::from(total) / last) as u32,
            Content::RowNumbers { below } => u32::from_ne_bytes(*word) % below.max(1),
            Content::Anything | Content::Count => break,
        };
        *word = position.to_ne_bytes();
    }
    Ok(bytes)
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::*;
    use crate::data::{DType, Rows};
    use crate::ops::tests::requests;

    #[test]
    fn a_calibration_is_valid_and_close_to_the_largest_size() {
        let strided = Rows::Dense { outer: 2, length: 1 << 15, inner: 1 << 10 };
        for rows in [Rows::flat(1 << 26), strided, Rows::Ragged { rows: 100, total: 1 << 26 }] {
            for (name, request) in requests(DType::F64, None, rows).into_iter().step_by(3) {
                let Calibration { request, inputs, .. } = Calibration::of(&request).unwrap();
                let sizes = MAX_CALIBRATION_BYTES / 4..=MAX_CALIBRATION_BYTES;
                assert!(sizes.contains(&request.bytes()), "{name}: {} bytes", request.bytes());
                for (input, bytes) in request.inputs.iter().zip(&inputs) {
                    input
                        .content
                        .check(0, &bytemuck::pod_collect_to_vec(bytes), bytes.len() / 4)
                        .unwrap();
                }
            }
        }
    }
}
