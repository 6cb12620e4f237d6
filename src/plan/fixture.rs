//! The inputs of a probe, and the outputs that it must give.

use super::step::{Slot, Written};

/// Each element is in the top bits of its word. `None` is a gap.
type Elements = [Option<u64>];

pub(crate) struct Fixture {
    pub random: fastrand::Rng,
    pub inputs: Vec<Vec<u8>>,
    pub(super) outputs: Vec<Written>,
    expected: Vec<Vec<Option<u8>>>,
}

/// What the gaps of an output hold at first.
const GAP: u8 = 0xa5;

fn packed(bits: u32, elements: &Elements) -> impl Iterator<Item = Option<u8>> {
    let bytes = move |it: &Option<u64>| {
        let element = *it;
        (64 - bits..64).step_by(8).map(move |shift| element.map(|it| (it >> shift) as u8))
    };
    elements.iter().flat_map(bytes)
}

impl Fixture {
    pub(super) fn new(seed: u64) -> Self {
        let (inputs, outputs, expected) = Default::default();
        Self { random: fastrand::Rng::with_seed(seed), inputs, outputs, expected }
    }

    pub fn input(&mut self, bits: u32, elements: &Elements) -> Slot {
        self.inputs.push(packed(bits, elements).map(Option::unwrap_or_default).collect());
        Slot::Input(self.inputs.len() - 1)
    }

    /// An output that must come to hold `elements`, and keep what it has in their gaps. It is in
    /// the memory of the input that it `replaces`, if any.
    pub fn output(&mut self, bits: u32, elements: &Elements, replaces: Option<Slot>) -> Slot {
        let (slot, input) = self.add_output(bits, elements, replaces);
        let expected = self.expected.last_mut().into_iter().flatten();
        expected.zip(&self.inputs[input]).for_each(|(byte, first)| _ = byte.get_or_insert(*first));
        slot
    }

    /// An output whose gaps may come to hold anything.
    pub fn partial_output(&mut self, bits: u32, elements: &Elements) -> Slot {
        self.add_output(bits, elements, None).0
    }

    /// Returns its slot, and the input that it starts as.
    fn add_output(
        &mut self,
        bits: u32,
        elements: &Elements,
        replaces: Option<Slot>,
    ) -> (Slot, usize) {
        let expected = self.expected.push_mut(packed(bits, elements).collect());
        let (slot, input) = match replaces {
            Some(Slot::Input(input)) => (Slot::Output(self.outputs.len()), input),
            // It starts out wrong, since a pooled buffer may still hold the right answer.
            _ => {
                self.inputs.push(expected.iter().map(|byte| byte.map_or(GAP, |it| !it)).collect());
                (Slot::Input(self.inputs.len() - 1), self.inputs.len() - 1)
            }
        };
        self.outputs.push(Written { replaces: Some(input), ..Written::new(expected.len() as u64) });
        (slot, input)
    }

    pub fn is_met_by(&self, outputs: &[Vec<u8>]) -> bool {
        self.expected.iter().zip(outputs).all(|(expected, output)| {
            expected.iter().zip(output).all(|(wanted, got)| wanted.is_none_or(|byte| byte == *got))
        })
    }
}
