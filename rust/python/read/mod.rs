//! The pieces from which Python plans a pass over files, and the reader that makes it.

mod columns;
mod part;
mod reader;
mod stream;
mod values;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::limits::Limits;
use crate::error::{Error, Result};
use crate::read::RECORD_LIMIT;
use crate::runtime::workers::Workers;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("RECORD_LIMIT", RECORD_LIMIT)?;
    module.add_class::<stream::Stream>()?;
    module.add_class::<part::Part>()?;
    module.add_class::<reader::Reader>()?;
    module.add_class::<reader::Chunk>()?;
    module.add_class::<reader::Side>()?;
    module.add_class::<values::Condition>()?;
    module.add_function(wrap_pyfunction!(values::fold_label, module)?)?;
    module.add_function(wrap_pyfunction!(values::is_date, module)?)?;
    module.add_function(wrap_pyfunction!(values::plain_name, module)?)?;
    module.add_function(wrap_pyfunction!(stream::knows_encoding, module)?)?;
    module.add_function(wrap_pyfunction!(values::is_missing, module)?)?;
    module.add_function(wrap_pyfunction!(values::parse_label, module)?)
}

/// Runs `work` on this thread without the GIL, and lets Ctrl-C stop it.
fn interruptible<T: Send>(
    py: Python,
    work: impl FnOnce(&Workers) -> Result<T> + Send,
) -> PyResult<T> {
    Limits::new(1, usize::MAX, None, true).run(py, None, work)
}

/// Turns a `ValueError` about a file's contents into [`Error::Invalid`], which the reader holds
/// back so that the first error in row order wins.
fn ordered_error(py: Python, error: PyErr) -> Error {
    if error.is_instance_of::<PyValueError>(py) {
        Error::Invalid(error.value(py).to_string())
    } else {
        Error::Host(error.into())
    }
}

fn already_read() -> PyErr {
    PyValueError::new_err("this input has already been read")
}
