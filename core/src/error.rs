//! The errors that work on the CPU can have. Each becomes the `wgsort::Error` of its name.

#[derive(Clone, Debug)]
pub enum Failure {
    InvalidArgument(Box<str>),
    OutOfRange(Box<str>),
    OutOfMemory(Box<str>),
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    #[cold]
    pub fn no_memory(bytes: u64) -> Self {
        Self::OutOfMemory(format!("could not allocate {bytes} bytes for this call").into())
    }
}

/// Returns early with a failure of the given variant and a formatted message.
macro_rules! refuse {
    ($variant:ident, $($message:tt)+) => {
        return Err($crate::error::Failure::$variant(format!($($message)+).into()))
    };
}
pub(crate) use refuse;
