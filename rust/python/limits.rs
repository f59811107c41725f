//! What one call may use, and how it stays in touch with Python while detached.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::batch::Source;
use crate::error::Result;
use crate::runtime::memory::{self, Memory};
use crate::runtime::workers::Workers;

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Limits {
    #[pyo3(get)]
    threads: usize,
    pub memory: Arc<Memory>,
    progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Limits {
    /// `is_given` is false for the default limit, which errors do not call `memory_limit`.
    #[new]
    #[pyo3(signature = (threads, memory_limit, progress=None, is_given=true))]
    pub fn new(
        threads: usize,
        memory_limit: usize,
        progress: Option<Py<PyAny>>,
        is_given: bool,
    ) -> Self {
        let name = if is_given { "memory_limit" } else { "the memory available" };
        Self { threads, memory: Memory::named(memory_limit, name), progress }
    }

    #[getter]
    fn memory_limit(&self) -> usize {
        self.memory.limit()
    }

    /// The bytes that can still be reserved.
    #[getter]
    fn free(&self) -> usize {
        self.memory.free()
    }

    /// The same budget, for a step that has `threads` threads.
    fn with_threads(&self, py: Python, threads: usize) -> Self {
        let progress = self.progress.as_ref().map(|report| report.clone_ref(py));
        Self { threads, memory: self.memory.clone(), progress }
    }

    /// `what` and `remedy` word the error for bytes that do not fit.
    fn reserve(&self, bytes: f64, what: String, remedy: String) -> PyResult<Reservation> {
        let mut reservation = Reservation { held: self.memory.reserve(), what, remedy };
        reservation.resize(bytes)?;
        Ok(reservation)
    }
}

/// Bytes that Python holds, until the end of a `with` block or of the object's life.
#[pyclass(module = "sentisel_fast._core")]
pub struct Reservation {
    held: memory::Reservation,
    what: String,
    remedy: String,
}

#[pymethods]
impl Reservation {
    fn resize(&mut self, bytes: f64) -> PyResult<()> {
        Ok(self.held.resize((bytes as usize).min(1 << 62), &self.what, &self.remedy)?)
    }

    fn __enter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    #[pyo3(signature = (*_error))]
    fn __exit__(&mut self, _error: &Bound<PyTuple>) -> PyResult<()> {
        self.resize(0.0)
    }
}

impl Limits {
    /// Runs `work` without the interpreter, but comes back for Ctrl-C and to report progress.
    pub fn run<R: Send>(
        &self,
        py: Python,
        source: Option<&dyn Source>,
        work: impl FnOnce(&Workers) -> Result<R> + Send,
    ) -> PyResult<R> {
        let watch = || {
            // Asked before attaching: a source may hold its lock while it waits for Python.
            let progress = source.map_or((0, None), Source::progress);
            Python::attach(|py| {
                py.check_signals()?;
                self.progress.as_ref().map(|report| report.call1(py, progress)).transpose()?;
                Ok(())
            })
        };
        let result = py.detach(|| work(&Workers::new(self.threads, &watch)));
        crate::runtime::trim_memory();
        Ok(result?)
    }
}

/// The cores that this process may use, a container's quota included.
#[pyfunction]
pub fn cpu_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The vector levels of this CPU that `SENTISEL_SIMD` can name, best first.
#[pyfunction]
pub fn simd_levels() -> Vec<&'static str> {
    crate::runtime::simd::levels().into_iter().map(|(name, _)| name).collect()
}
