//! A file's bytes, and a look at its first records.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::sync::Mutex;

use encoding_rs::{Encoding, UTF_8};
use numpy::PyReadwriteArray1;
use pyo3::exceptions::PyLookupError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyIterator};

use super::part::Syntax;
use super::{already_read, interruptible};
use crate::read::{self, ByteSource, Charset};

pub fn encoding(label: Option<&str>) -> PyResult<Charset> {
    if label == Some("ascii") {
        return Ok(Charset::Ascii);
    }
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    label
        .map_or(Some(UTF_8), find)
        .map(Charset::Standard)
        .ok_or_else(|| PyLookupError::new_err("unknown encoding"))
}

pub fn origin(origin: &Bound<PyAny>, pipe: bool) -> PyResult<ByteSource> {
    Ok(match origin.cast::<PyBytes>() {
        Ok(bytes) => ByteSource::Memory(bytes.as_bytes().to_vec()),
        Err(_) if origin.is_instance_of::<PyIterator>() => {
            ByteSource::Reader(Box::new(PythonReader {
                iterator: origin.try_iter()?.unbind(),
                block: None,
            }))
        }
        Err(_) if pipe => ByteSource::Pipe(origin.extract()?),
        Err(_) => ByteSource::File(origin.extract()?),
    })
}

#[pyfunction]
pub fn knows_encoding(label: &str) -> bool {
    encoding(Some(label)).is_ok()
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Stream(Mutex<Option<read::Stream>>);

#[pymethods]
impl Stream {
    /// `origin` is the bytes themselves, an iterator of them, a path, or `None` for standard input.
    /// `earlier` is a stream of the same file, from which its layout was settled.
    #[new]
    #[pyo3(signature = (name, origin, encoding, *, pipe = false, live = false, earlier = None))]
    fn new(
        name: String,
        origin: &Bound<PyAny>,
        encoding: Option<&str>,
        pipe: bool,
        live: bool,
        earlier: Option<&Self>,
    ) -> PyResult<Self> {
        let origin = self::origin(origin, pipe)?;
        let mut stream = read::Stream::new(name, origin, self::encoding(encoding)?).live(live);
        if let Some(earlier) = earlier {
            stream = earlier.lend(|earlier| Ok(stream.starting_as(earlier)))?;
        }
        Ok(Self(Mutex::new(Some(stream))))
    }

    /// Looks `size` bytes ahead. Returns up to `shown` of those bytes, and whether the stream
    /// ended, or paused, short of `size`.
    fn peek<'py>(
        &self,
        py: Python<'py>,
        size: usize,
        shown: usize,
    ) -> PyResult<(Bound<'py, PyBytes>, bool, bool)> {
        self.lend(|stream| {
            let head = interruptible(py, |workers| stream.peek(size, workers))?;
            let (bytes, short) =
                (PyBytes::new(py, &head[..shown.min(head.len())]), head.len() < size);
            Ok((bytes, short && !stream.is_paused(), stream.is_paused()))
        })
    }

    /// Up to `most` of the records that a `peek` of `size` saw. After the first `alike` of a run
    /// of records with the same field names, the rest are left out, to save making Python objects.
    fn sample(
        &self,
        syntax: Syntax,
        size: usize,
        most: usize,
        alike: usize,
    ) -> PyResult<Vec<Sampled>> {
        let format = syntax.format()?;
        let mut records = self.lend(|stream| {
            let mut head = Cow::from(stream.peeked(size));
            if syntax.mac_lines {
                read::mend_mac_lines(head.to_mut());
            }
            let last = head.len() < size && !stream.is_paused();
            let start = syntax.preamble.min(head.len());
            Ok(read::sample(&format, &head[start..], last, most))
        })?;
        let mut repeats = 0;
        records.dedup_by(|next, last| {
            repeats = if next.names().eq(last.names()) { repeats + 1 } else { 0 };
            repeats >= alike
        });
        Ok(records.into_iter().map(|record| sampled(record, syntax.preamble)).collect())
    }

    /// Reads on into `buffer`, and returns how much of it is filled. Only the end leaves it short.
    fn fill(&self, py: Python, mut buffer: PyReadwriteArray1<u8>) -> PyResult<usize> {
        let (buffer, mut filled) = (buffer.as_slice_mut()?, 0);
        self.lend(|stream| {
            interruptible(py, |workers| {
                stream.fill(buffer, &mut filled, workers)?;
                while stream.is_paused() {
                    stream.fill(buffer, &mut filled, workers)?;
                }
                Ok(())
            })
        })?;
        Ok(filled)
    }

    fn is_compressed(&self) -> bool {
        self.0.lock().unwrap().as_ref().is_some_and(read::Stream::is_compressed)
    }
}

impl Stream {
    /// Holds no lock during `work`, which lets go of the GIL.
    fn lend<T>(&self, work: impl FnOnce(&mut read::Stream) -> PyResult<T>) -> PyResult<T> {
        let mut stream = self.take()?;
        let result = work(&mut stream);
        *self.0.lock().unwrap() = Some(stream);
        result
    }

    pub fn take(&self) -> PyResult<read::Stream> {
        self.0.lock().unwrap().take().ok_or_else(already_read)
    }
}

/// The bytes that a Python iterator yields, such as those of a URL or of a zip's member.
struct PythonReader {
    iterator: Py<PyIterator>,
    block: Option<Cursor<PyBackedBytes>>,
}

impl Read for PythonReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(block) = &mut self.block
                && let count @ 1.. = block.read(buffer)?
            {
                return Ok(count);
            }
            let next = Python::attach(|py| {
                let block = self.iterator.bind(py).clone().next();
                let block = block.map(|block| Ok(block?.extract::<PyBackedBytes>()?)).transpose();
                block.map_err(|error| io::Error::other(super::ordered_error(py, error)))
            })?;
            let Some(block) = next else { return Ok(0) };
            self.block = Some(Cursor::new(block));
        }
    }
}

/// A record's offset, its field names, their values, and why it could not be read.
type Sampled = (usize, Vec<String>, Vec<String>, Option<String>);

fn sampled(record: read::Record, preamble: usize) -> Sampled {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (names, values) =
        record.fields.iter().map(|(name, value)| (text(name), text(value))).unzip();
    (preamble + record.at, names, values, record.fault)
}
