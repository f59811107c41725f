//! Tables and lists that know nothing of text.

pub mod edges;
pub mod narrow;
pub(crate) mod pairs;
pub(crate) mod short_strings;
pub(crate) mod slices;
pub mod strings;
