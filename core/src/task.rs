//! Futures that are `Send` natively. A browser's objects stay on their thread.

pub use platform::{Sendable, Shareable, Task};

#[cfg(not(target_family = "wasm"))]
mod platform {
    pub type Task<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;
    pub use {Send as Sendable, SendAndSync as Shareable};

    pub trait SendAndSync: Send + Sync {}
    impl<T: Send + Sync> SendAndSync for T {}
}

#[cfg(target_family = "wasm")]
mod platform {
    pub type Task<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + 'a>>;
    pub use {Anything as Sendable, Anything as Shareable};

    pub trait Anything {}
    impl<T> Anything for T {}
}
