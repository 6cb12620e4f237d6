//! The inputs of a probe, and the outputs that it must give.

use super::step::{Slot, Written};

/// Each element is in the top bits of its word. `None` stands for anything.
type Elements = [Option<u64>];

pub(crate) struct Fixture {
    pub random: fastrand::Rng,
    pub inputs: Vec<Vec<u8>>,
    pub(super) outputs: Vec<Written>,
    expected: Vec<Vec<Option<u8>>>,
}

fn packed(bits: u32, elements: &Elements) -> Vec<Option<u8>> {
    let mut bytes = Vec::new();
    for element in elements {
        for shift in (64 - bits..64).step_by(8) {
            bytes.push(element.map(|element| (element >> shift) as u8));
        }
    }
    bytes
}

impl Fixture {
    pub(super) fn new(seed: u64) -> Self {
        let (inputs, outputs, expected) = Default::default();
        Self { random: fastrand::Rng::with_seed(seed), inputs, outputs, expected }
    }

    pub fn input(&mut self, bits: u32, elements: &Elements) -> Slot {
        self.inputs
            .push(packed(bits, elements).into_iter().map(Option::unwrap_or_default).collect());
        Slot::Input(self.inputs.len() - 1)
    }

    /// An output that must come to hold `elements`, in the memory of the input that it `replaces`.
    pub fn output(&mut self, bits: u32, elements: &Elements, replaces: Option<Slot>) -> Slot {
        let expected = self.expected.push_mut(packed(bits, elements));
        let replaces = if let Some(Slot::Input(at)) = replaces { Some(at) } else { None };
        self.outputs.push(Written { replaces, ..Written::new(expected.len() as u64) });
        Slot::Output(self.outputs.len() - 1)
    }

    pub fn is_met_by(&self, outputs: &[Vec<u8>]) -> bool {
        self.expected.iter().zip(outputs).all(|(expected, output)| {
            expected.iter().zip(output).all(|(wanted, got)| wanted.is_none_or(|byte| byte == *got))
        })
    }
}
