//! What one call may use, and how it stays in touch with Python while detached.

use pyo3::prelude::*;

use crate::batch::Source;
use crate::error::Result;
use crate::runtime::workers::Workers;

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Limits {
    #[pyo3(get)]
    threads: usize,
    #[pyo3(get)]
    pub memory_limit: usize,
    #[pyo3(get)]
    progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Limits {
    #[new]
    #[pyo3(signature = (threads, memory_limit, progress=None))]
    pub fn new(threads: usize, memory_limit: usize, progress: Option<Py<PyAny>>) -> Self {
        Self { threads, memory_limit, progress }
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
