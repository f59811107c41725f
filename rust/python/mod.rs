//! The bindings: convert, detach from the interpreter, call the core, map the error.

mod analyzer;
mod arrow;
mod concordance;
mod contexts;
mod counting;
mod findings;
mod input;
mod iterable;
mod labels;
mod limits;
mod linear;
mod matrix;
mod read;
mod sparse;
mod terms;
mod text;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub use self::input::Input;
use crate::error::Error;

type Array<'py, T> = Bound<'py, numpy::PyArray1<T>>;

pyo3::import_exception!(sentisel_fast.common.resources, MemoryLimitError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => PyValueError::new_err(message),
            Error::Memory(message) => MemoryLimitError::new_err(message),
            Error::Io(file, error) => match error.raw_os_error() {
                // With an errno, Python picks the subclass, such as FileNotFoundError.
                Some(errno) => {
                    let reason = error.to_string().replace(&format!(" (os error {errno})"), "");
                    let message = format!("{file}: {reason}");
                    if cfg!(windows) {
                        // Windows' codes are not errnos. Python translates the fourth argument.
                        PyOSError::new_err((0, message, None::<String>, errno))
                    } else {
                        PyOSError::new_err((errno, message))
                    }
                }
                None => std::io::Error::new(error.kind(), format!("{file}: {error}")).into(),
            },
            Error::Host(error) => match error.downcast::<Self>() {
                Ok(error) => *error,
                Err(error) => PyRuntimeError::new_err(error.to_string()),
            },
            Error::Stopped => PyRuntimeError::new_err("the work was stopped"),
        }
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Host(Box::new(error))
    }
}

// The GIL is what keeps a list from changing between a check of its length and a read of its item.
#[pymodule(gil_used = true)]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("MOST_CLASSES", crate::batch::MOST_CLASSES)?;
    module.add_class::<analyzer::Analyzer>()?;
    module.add_class::<limits::Limits>()?;
    module.add_class::<limits::Reservation>()?;
    module.add_class::<counting::TokenizedCorpus>()?;
    module.add_class::<Input>()?;
    module.add_class::<linear::TrainingRows>()?;
    module.add_class::<linear::LinearModel>()?;
    module.add_class::<matrix::Hasher>()?;
    module.add_class::<matrix::StoredRows>()?;
    module.add_class::<matrix::Transformer>()?;
    module.add_class::<terms::Terms>()?;
    module.add_function(wrap_pyfunction!(analyzer::stop_words, module)?)?;
    module.add_function(wrap_pyfunction!(limits::cpu_count, module)?)?;
    module.add_function(wrap_pyfunction!(limits::simd_levels, module)?)?;
    module.add_function(wrap_pyfunction!(counting::dense_counts, module)?)?;
    module.add_function(wrap_pyfunction!(text::are_texts, module)?)?;
    module.add_function(wrap_pyfunction!(labels::factorize, module)?)?;
    concordance::register(module)?;
    contexts::register(module)?;
    sparse::register(module)?;
    findings::register(module)?;
    read::register(module)
}
