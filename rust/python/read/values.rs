//! The reader's rules for labels, names, dates and conditions, as Python uses them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString, PyTuple};

use crate::read::{self, Date, DateError, Label};

#[pyfunction]
#[pyo3(signature = (text, exact = false))]
pub fn parse_label(text: &str, exact: bool) -> Option<Label> {
    Label::parse(text, exact)
}

/// The label that `text` would be if it were no code.
#[pyfunction]
pub fn fold_label(text: &str) -> Option<Label> {
    Label::folded(text)
}

/// Whether a field that holds `text` has no label.
#[pyfunction]
pub fn is_missing(text: &str) -> bool {
    Label::is_missing(text)
}

/// `None` if it is one date day-first and another month-first.
#[pyfunction]
#[pyo3(signature = (text, day_first = None))]
pub fn is_date(text: &str, day_first: Option<bool>) -> Option<bool> {
    let date = Date::parse(text, day_first);
    (date != Err(DateError::Ambiguous)).then_some(date.is_ok())
}

#[pyfunction]
pub fn plain_name(name: &Bound<PyString>) -> String {
    read::plain_name(&name.to_string_lossy())
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Condition(pub read::Condition);

#[pymethods]
impl Condition {
    #[new]
    fn new(
        operator: &str,
        values: Vec<String>,
        exact_labels: bool,
        day_first: Option<bool>,
    ) -> PyResult<Self> {
        let condition = read::Condition::new(operator, &values, exact_labels, day_first);
        condition.map(Self).map_err(PyValueError::new_err)
    }
}

impl<'py> IntoPyObject<'py> for Label {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Self::Error> {
        Ok(match self {
            Self::Whole(whole) => whole.into_pyobject(py)?.into_any(),
            Self::Fraction(bits) => PyFloat::new(py, f64::from_bits(bits)).into_any(),
            Self::Text(text) => PyString::new(py, &text).into_any(),
            Self::Tags(tags) => PyTuple::new(py, tags)?.into_any(),
        })
    }
}
