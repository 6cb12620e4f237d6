//! Arguments as a caller gave them, before they are checked against each other.

use std::sync::Arc;

use crate::data::{Array, Choice, DType, choices};
use crate::error::{Number, Result, refuse};

/// Where a call runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The side that has been faster on this machine, and the CPU whenever the GPU cannot serve.
    #[default]
    Auto,
    /// The GPU at any size, or an error.
    Gpu,
    /// The CPU, on the calling thread.
    Cpu,
}

choices! {
    Backend { Auto "auto", Gpu "gpu", Cpu "cpu" }
}

pub(super) const BACKEND: Argument = Argument::choice::<Backend>("backend").only(&[Use::Call]);

const fn taken(name: &'static str) -> Argument {
    Argument::new(name, Form::Taken).only(&[Use::Call])
}

pub(super) const VALIDITY: Argument = taken("validity");
pub(super) const NULLS: Argument = taken("nulls");
pub(super) const COLLATOR: Argument = taken("collator");
pub(super) const ROW_NUMBERS: Argument = taken("rows");
pub(super) const GROUPS: Argument = taken("groups");

/// What arguments are given to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Use {
    #[default]
    Call,
    Trace,
    /// For `prepare` and `explain`, which have no arrays.
    Spec,
}

/// An argument that an operation takes.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub name: &'static str,
    pub form: Form,
    pub uses: &'static [Use],
}

/// What an argument may be. Rust's types see to that, and JavaScript's binding checks it.
#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_family = "wasm", feature = "js")), allow(dead_code))]
pub(crate) enum Form {
    Flag,
    Number,
    Numbers {
        most: u32,
    },
    Choice(&'static [&'static str]),
    /// Of this type, or of any.
    Array(Option<DType>),
    /// An array of u32s, which JavaScript may give as any numbers.
    Positions,
    /// A list of records with these fields. An array by itself stands for the first.
    Records(&'static [Argument]),
    /// One that is used up in reading a column into keys, so that no operation sees it.
    Taken,
}

impl Argument {
    pub const fn new(name: &'static str, form: Form) -> Self {
        Self { name, form, uses: &[Use::Call, Use::Trace, Use::Spec] }
    }

    pub const fn choice<T: Choice>(name: &'static str) -> Self {
        Self::new(name, Form::Choice(T::NAMES))
    }

    pub const fn only(self, uses: &'static [Use]) -> Self {
        Self { uses, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Flag(bool),
    /// An f64 because JavaScript's numbers are, so it may be a fraction or NaN.
    Number(f64),
    /// Shared, since it may be too long for a copy that cannot report failure.
    Numbers(Arc<Vec<f64>>),
    /// A position among the names.
    Choice(usize),
    Array(Array),
    Records(Vec<Arguments>),
}

impl Value {
    pub fn choice(choice: impl Choice) -> Self {
        Self::Choice(choice.position())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub usage: Use,
    given: Vec<(&'static str, Value)>,
}

macro_rules! getters {
    ($($name:ident: $variant:ident($value:pat) -> $type:ty = $result:expr;)*) => {$(
        pub fn $name(&self, name: &str) -> Option<$type> {
            if let Value::$variant($value) = self.get(name)? { Some($result) } else { None }
        }
    )*};
}

impl Arguments {
    pub fn set(&mut self, name: &'static str, value: Value) -> &mut Self {
        self.remove(name);
        self.given.push((name, value));
        self
    }

    pub fn remove(&mut self, name: &str) {
        self.given.retain(|(given, _)| *given != name);
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.given.iter().map(|(name, _)| *name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.given.iter().find(|(given, _)| *given == name).map(|(_, value)| value)
    }

    getters! {
        flag: Flag(flag) -> bool = *flag;
        number: Number(number) -> f64 = *number;
        numbers: Numbers(numbers) -> &Arc<Vec<f64>> = numbers;
        position: Choice(at) -> usize = *at;
        array: Array(array) -> Array = *array;
        records: Records(records) -> &[Self] = records;
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Option<T> {
        T::VALUES.get(self.position(name)?).copied()
    }

    /// A whole number that must be given.
    pub fn whole(&self, name: &str, least: f64, most: f64) -> Result<f64> {
        match self.number(name) {
            Some(value) => whole(name, value, least, most),
            None => refuse!(InvalidArgument, "{name} is missing, but must be a whole number"),
        }
    }
}

pub(super) fn whole(name: &str, value: f64, least: f64, most: f64) -> Result<f64> {
    if !(value.is_finite() && value.trunc() == value && least <= value && value <= most) {
        if most.is_infinite() {
            refuse!(OutOfRange, "{name} is {}, but must be a whole number", Number(value));
        }
        let (value, least, most) = (Number(value), Number(least), Number(most));
        refuse!(OutOfRange, "{name} is {value}, but must be a whole number from {least} to {most}");
    }
    Ok(value)
}
