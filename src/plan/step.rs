//! One dispatch, with its constants, parameters and buffers given by their names in the shader.

use super::shader::{Kernel, Param};
use crate::error::Result;

/// A buffer, by its place in a plan. Each is bound at its size, rounded up to whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Input(usize),
    Output(usize),
    Scratch(usize),
    Constants,
}

/// What a plan writes to one output.
#[derive(Clone, Copy)]
pub(crate) struct Written {
    pub bytes: u64,
    /// The plan also holds when the output is this very input.
    pub replaces: Option<usize>,
    /// Whether the first output counts how much of this one is in use.
    pub is_cut: bool,
}

impl Written {
    pub fn new(bytes: u64) -> Self {
        Self { bytes, replaces: None, is_cut: false }
    }
}

/// A parameter that depends on where the buffers turn out to lie.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    /// 1 if the two bindings are one range, which is then bound only as the output.
    InPlace { input: &'static str, output: &'static str },
    /// The word at which the range starts within its binding, for one that need not be aligned.
    FirstWord(&'static str),
}

pub(crate) struct Step {
    pub kernel: Kernel,
    pub params: Vec<(&'static str, u32)>,
    pub placements: Vec<(&'static str, Placement)>,
    /// A buffer that is not here gets a placeholder, of at least 16 bytes.
    pub bindings: Vec<(&'static str, Slot)>,
    /// How many have something to do. Kernels loop over what the device's limit leaves.
    pub workgroups: u32,
    /// At most how many keys it goes through, as a measure of its time.
    pub work: u64,
    /// What its probe copies from the call, besides the kernel.
    pub traits: Vec<(&'static str, u32)>,
    /// The label of the stage of a trace that ends with this step.
    pub stage: Option<String>,
}

impl Step {
    /// Each set of values is a kernel of its own, to be compiled and checked.
    pub fn constants(&mut self, values: &[(&'static str, u32)]) -> &mut Self {
        self.kernel.constants.extend_from_slice(values);
        self
    }

    /// Calls that differ in a trait are probed apart, though they share the kernel.
    pub fn with_trait(&mut self, name: &'static str, value: u32) -> &mut Self {
        self.traits.push((name, value));
        self
    }

    pub fn set(&mut self, values: &[(&'static str, u32)]) -> &mut Self {
        self.params.extend_from_slice(values);
        self
    }

    pub fn place(&mut self, param: &'static str, placement: Placement) -> &mut Self {
        self.placements.push((param, placement));
        self
    }

    pub fn bind(&mut self, buffers: &[(&'static str, Option<Slot>)]) -> &mut Self {
        self.bindings.extend(buffers.iter().filter_map(|&(name, slot)| Some((name, slot?))));
        self
    }

    /// Fails unless it gives each of these that is not optional.
    pub fn check_params(&self, params: &[Param]) -> Result<()> {
        let given =
            || self.params.iter().map(|it| it.0).chain(self.placements.iter().map(|it| it.0));
        let unset = params.iter().find(|it| !it.is_optional && given().all(|name| name != it.name));
        unset.map_or(Ok(()), |param| Err(self.kernel.lacks("the parameter", param.name)))
    }

    pub fn slot(&self, buffer: &str) -> Option<Slot> {
        self.bindings.iter().find(|(name, _)| *name == buffer).map(|(_, slot)| *slot)
    }
}
