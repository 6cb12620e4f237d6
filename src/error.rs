//! The one error type, and how messages print numbers.

use std::fmt;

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

impl Error {
    pub(crate) fn no_memory(bytes: u64) -> Self {
        Self::OutOfMemory(format!("could not allocate {bytes} bytes for this call"))
    }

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

/// As `join`, whose care to allocate only once would add half a kilobyte to the npm package.
pub(crate) fn joined(parts: &[impl AsRef<str>], separator: &str) -> String {
    let mut text = String::new();
    for (at, part) in parts.iter().enumerate() {
        text.extend([if at > 0 { separator } else { "" }, part.as_ref()]);
    }
    text
}

/// A float in a message. Rust's float formatting would add 10 KB to the npm package, so there
/// JavaScript prints it.
pub(crate) struct Number(pub f64);

impl fmt::Display for Number {
    #[cfg(all(target_family = "wasm", feature = "js"))]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = js_sys::Number::from(self.0).to_string_with_radix(10);
        formatter.write_str(&String::from(text.map_err(|_| fmt::Error)?))
    }

    #[cfg(not(all(target_family = "wasm", feature = "js")))]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
