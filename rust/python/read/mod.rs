//! The pieces from which Python plans a pass over files, and the reader that makes it.

mod columns;
mod label;
mod part;
mod reader;
mod stream;
mod syntax;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::limits::Limits;
use crate::error::Result;
use crate::read::RECORD_LIMIT;
use crate::runtime::workers::Workers;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("RECORD_LIMIT", RECORD_LIMIT)?;
    module.add_class::<stream::Stream>()?;
    module.add_class::<part::Part>()?;
    module.add_class::<reader::Reader>()?;
    module.add_class::<reader::Chunk>()?;
    module.add_function(wrap_pyfunction!(stream::knows_encoding, module)?)?;
    module.add_function(wrap_pyfunction!(label::is_missing, module)?)?;
    module.add_function(wrap_pyfunction!(label::parse_label, module)?)
}

/// Runs `work` on this thread without the GIL, and lets Ctrl-C stop it.
fn interruptible<T: Send>(
    py: Python,
    work: impl FnOnce(&Workers) -> Result<T> + Send,
) -> PyResult<T> {
    Limits::new(1, usize::MAX, None).run(py, None, work)
}

fn spent() -> PyErr {
    PyValueError::new_err("this input has already been read")
}
