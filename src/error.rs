//! The one error type, and how messages print numbers.

use std::fmt;

pub(crate) use wgsort_core::error::Failure;

/// Why a call failed. Each message names the cause and, for an argument, what would be right.
///
/// A variant may gain fields: match it as `Error::NoGpu { .. }`, and print the error for its message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// An argument is of the wrong kind, or an option does not apply to the call.
    #[non_exhaustive]
    InvalidArgument(String),
    /// A shape, axis, offset, rank or length does not fit.
    #[non_exhaustive]
    OutOfRange(String),
    /// The call needs a GPU, and there is none that can run the kernels.
    #[non_exhaustive]
    NoGpu(String),
    /// The data is too large for this device.
    #[non_exhaustive]
    TooLarge(String),
    /// An allocation failed, on the GPU or the CPU.
    #[non_exhaustive]
    OutOfMemory(String),
    /// The device was lost.
    #[non_exhaustive]
    DeviceLost(String),
    /// The device rejected our work, or failed its self-check.
    #[non_exhaustive]
    GpuFault(String),
    /// The sorter or the job was destroyed.
    #[non_exhaustive]
    Destroyed(String),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::InvalidArgument(message) => Self::InvalidArgument(message.into()),
            Failure::OutOfRange(message) => Self::OutOfRange(message.into()),
            Failure::OutOfMemory(message) => Self::OutOfMemory(message.into()),
        }
    }
}

/// For an error in reading a caller's arrays, which is of one of these kinds.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory(message) => Self::OutOfMemory(message.into()),
            error => Self::InvalidArgument(error.message().into()),
        }
    }
}

impl Error {
    pub(crate) fn message(&self) -> &str {
        match self {
            Self::InvalidArgument(message)
            | Self::OutOfRange(message)
            | Self::NoGpu(message)
            | Self::TooLarge(message)
            | Self::OutOfMemory(message)
            | Self::DeviceLost(message)
            | Self::GpuFault(message)
            | Self::Destroyed(message) => message,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// Returns early with an error of the given variant and a formatted message.
macro_rules! refuse {
    ($variant:ident, $($message:tt)+) => {
        return Err($crate::error::Error::$variant(format!($($message)+)))
    };
}
pub(crate) use refuse;

/// A number in a message, spelt as its caller would spell it: JavaScript has `Infinity` and `1e+21`.
pub(crate) struct Shown(pub f64);

impl fmt::Display for Shown {
    #[cfg(all(target_family = "wasm", feature = "js"))]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&crate::web::show(&self.0.into()))
    }

    #[cfg(not(all(target_family = "wasm", feature = "js")))]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
