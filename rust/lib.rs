//! The core of `sentisel_fast`. Each module uses only those to its left:
//!
//! ```text
//! error < runtime < collections | utf8 < batch < read | analyze < count < matrix < sparse < linear | findings < python
//! ```

#![deny(unsafe_code)]

pub mod analyze;
pub mod batch;
pub mod collections;
pub mod count;
pub mod error;
pub mod findings;
pub mod linear;
pub mod matrix;
#[cfg(feature = "python")]
mod python;
pub mod read;
pub mod runtime;
pub mod sparse;
#[cfg(any(feature = "python", test))]
mod utf8;
