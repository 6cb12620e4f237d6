//! Columns as Arrow shapes them, and all that is done to a whole one: choosing rows, ranking text,
//! narrowing, placing nulls and keeping. It knows no operation, and serves Rust and JavaScript alike.

mod buffer;
mod catch;
mod column;
mod compare;
mod decimals;
mod keys;
mod moves;
mod numbers;
mod origins;
mod places;
mod ranks;
mod reader;
mod sample;
mod ties;

pub use buffer::{Buffer, Outside, SPARSE};
pub use catch::Caught;
pub use column::{Column, Values};
pub use decimals::read_decimals;
pub use keys::Keys;
pub use moves::Moves;
pub use origins::origins_of;
pub use ranks::Ranks;
pub use reader::{Kept, Need, Reader};
pub use sample::sample_of;
pub use ties::Ties;
