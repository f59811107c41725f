//! Labels as Python's numbers and strings.

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};

use crate::read::Label;

#[pyfunction]
pub fn parse_label(text: &str) -> Option<Label> {
    Label::parse(text)
}

/// Whether a field that holds `text` has no label.
#[pyfunction]
pub fn is_missing(text: &str) -> bool {
    Label::parse(text).is_none_or(|label| label.marks_missing())
}

impl<'py> IntoPyObject<'py> for Label {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = std::convert::Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Self::Error> {
        Ok(match self {
            Self::Whole(whole) => whole.into_pyobject(py)?.into_any(),
            Self::Fraction(bits) => PyFloat::new(py, f64::from_bits(bits)).into_any(),
            Self::Text(text) => PyString::new(py, &text).into_any(),
        })
    }
}
