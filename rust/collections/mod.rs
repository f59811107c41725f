//! Tables and lists that know nothing of text.

pub(crate) use self::slices as branchless;
pub(crate) mod pairs;
pub(crate) mod short_strings;
pub(crate) mod slices;
pub mod strings;
