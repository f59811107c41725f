//! Any Python iterable as a source of batches.
//!
//! Only the calling thread iterates, since a generator may belong to its thread, as a database
//! cursor does. It keeps a short queue full for the others, and counts when the queue is full.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyIterator, PyList, PyString, PyTuple};
use pyo3::{ffi, intern};

use super::input::{Classes, ROW_BYTES};
use super::labels::is_missing;
use crate::batch::{Batch, Source, TOKEN_START, batch_bytes};
use crate::crew::Crew;
use crate::error::Result;
use crate::simd::prefetch;

const PATIENCE: Duration = Duration::from_millis(20);

pub struct Iterable {
    classes: Classes,
    total: Option<usize>,
    rows: AtomicUsize,
    producer: Mutex<Producer>,
    queue: Mutex<Queue>,
    ready: Condvar,
}

struct Producer {
    iterator: Py<PyIterator>,
    /// The list that is being iterated, if it is one.
    list: Option<Py<PyList>>,
    batches: u32,
    /// The strings that batches borrow. They are released here, where the interpreter is at hand.
    lent: Vec<Arc<Vec<Py<PyAny>>>>,
}

#[derive(Default)]
struct Queue {
    full: VecDeque<Batch>,
    /// Used batches, whose buffers are warm.
    spare: Vec<Batch>,
    ended: bool,
}

impl Iterable {
    pub fn new(texts: &Bound<PyAny>, classes: Classes) -> PyResult<Self> {
        let length = texts.len().ok();
        length.map(|rows| classes.check_length(rows)).transpose()?;
        let producer = Producer {
            iterator: texts.try_iter()?.unbind(),
            list: texts.cast_exact().ok().map(|list| list.clone().unbind()),
            batches: 0,
            lent: Vec::new(),
        };
        Ok(Self {
            total: length.or(classes.len()),
            classes,
            rows: AtomicUsize::new(0),
            producer: Mutex::new(producer),
            queue: Mutex::default(),
            ready: Condvar::new(),
        })
    }

    fn refill(&self, py: Python, depth: usize, crew: &Crew) -> Result<()> {
        let mut producer = self.producer.lock().unwrap();
        producer.lent.retain(|strings| Arc::strong_count(strings) > 1);
        for _ in 0..depth {
            let mut batch = self.queue.lock().unwrap().spare.pop().unwrap_or_default();
            let more = self.fill(py, &mut producer, &mut batch)?;
            let mut queue = self.queue.lock().unwrap();
            queue.full.extend((!batch.is_empty()).then_some(batch));
            queue.ended = !more;
            drop(queue);
            if !more {
                self.ready.notify_all();
                break;
            }
            self.ready.notify_one();
            crew.check()?;
        }
        Ok(())
    }

    /// Returns whether there may be more.
    fn fill(&self, py: Python, producer: &mut Producer, batch: &mut Batch) -> Result<bool> {
        let (started, is_ascii) = (Instant::now(), is_ascii(py)?);
        let mut iterator = producer.iterator.bind(py).clone();
        let (mut row, mut room) = (self.rows.load(Relaxed), batch_bytes(producer.batches));
        let mut strings = Vec::new();
        let list = producer.list.as_ref().map(|list| list.bind(py));
        let more = loop {
            if let Some(list) = list {
                prefetch_item(list, row + 16);
            }
            let Some(item) = iterator.next().transpose()? else { break false };
            let Some(class) = self.classes.get(row) else {
                row += 1 + iterator
                    .try_fold(0, |n, item| item.and(py.check_signals()).map(|()| n + 1))?;
                break false;
            };
            // SAFETY: `strings` takes the item, and becomes the batch's owner.
            let bytes = unsafe { push(&item, row, class, is_ascii, batch) }?;
            strings.push(item.unbind());
            row += 1;
            room = room.saturating_sub(bytes + ROW_BYTES);
            // A slow generator should not hold up the progress bar.
            if room == 0
                || list.is_none() && strings.len().is_power_of_two() && started.elapsed() > PATIENCE
            {
                break true;
            }
        };
        let strings = Arc::new(strings);
        batch.owner = Some(Box::new(strings.clone()));
        batch.position = (0, producer.batches);
        producer.lent.push(strings);
        producer.batches += 1;
        self.rows.store(row, Relaxed);
        if !more {
            self.classes.check_length(row)?;
        }
        Ok(more)
    }
}

impl Source for Iterable {
    fn next(&self, batch: &mut Batch, crew: &Crew) -> Result<bool> {
        let on_caller = crew.on_caller();
        let mut queue = self.queue.lock().unwrap();
        loop {
            // Enough for the others to go on with while this thread counts a batch of its own.
            if on_caller && !queue.ended && queue.full.len() < 2 * crew.threads() - 1 {
                let depth = 3 * crew.threads() - 2 - queue.full.len();
                drop(queue);
                Python::attach(|py| self.refill(py, depth, crew))?;
                queue = self.queue.lock().unwrap();
            }
            if let Some(full) = queue.full.pop_front() {
                queue.spare.push(std::mem::replace(batch, full));
                return Ok(true);
            }
            if queue.ended {
                return Ok(false);
            }
            if !on_caller {
                crew.check()?;
                queue = self.ready.wait_timeout(queue, PATIENCE).unwrap().0;
            }
        }
    }

    fn progress(&self) -> (u64, Option<u64>) {
        (self.rows.load(Relaxed) as u64, self.total.map(|total| total as u64))
    }
}

/// Each object's header is a cache miss, and would otherwise be waited for in turn.
#[inline]
pub fn prefetch_item(list: &Bound<PyList>, index: usize) {
    if index < list.len() {
        // SAFETY: the index is in range, and the item is not touched.
        prefetch(unsafe { ffi::PyList_GetItem(list.as_ptr(), index as isize) });
    }
}

/// The C function behind `str.isascii`. The stable ABI has no quicker way to ask.
fn is_ascii(py: Python<'_>) -> PyResult<ffi::PyCFunction> {
    static FUNCTION: PyOnceLock<ffi::PyCFunction> = PyOnceLock::new();
    let find = || {
        let method = PyString::new(py, "").getattr("isascii")?;
        // SAFETY: both calls check that the object is a built-in function.
        let (flags, function) = unsafe {
            (
                ffi::PyCFunction_GetFlags(method.as_ptr()),
                ffi::PyCFunction_GetFunction(method.as_ptr()),
            )
        };
        let unexpected = || PyTypeError::new_err("str.isascii is not the built-in method");
        function.filter(|_| flags == ffi::METH_NOARGS).ok_or_else(unexpected)
    };
    FUNCTION.get_or_try_init(py, find).copied()
}

/// Adds one document to `batch`, and returns about its size in bytes.
///
/// # Safety
/// The batch's owner must keep `item` alive.
#[inline]
unsafe fn push(
    item: &Bound<PyAny>,
    row: usize,
    class: u32,
    is_ascii: ffi::PyCFunction,
    batch: &mut Batch,
) -> PyResult<usize> {
    let Ok(text) = item.cast::<PyString>() else {
        return push_other(item, row, class, is_ascii, batch);
    };
    if let Some(text) = borrow_ascii(text, is_ascii)? {
        // SAFETY: a str never changes, and the caller has the owner keep it alive.
        unsafe { batch.push_borrowed(text, class) };
        return Ok(text.len());
    }
    let start = batch.code_points.len();
    widen(text, &mut batch.code_points)?;
    batch.push_wide(start..batch.code_points.len(), class);
    Ok(2 * (batch.code_points.len() - start))
}

/// Any other string is left alone: CPython would keep a UTF-8 copy on it for good.
#[inline]
fn borrow_ascii<'a>(
    text: &'a Bound<PyString>,
    is_ascii: ffi::PyCFunction,
) -> PyResult<Option<&'a [u8]>> {
    // SAFETY: the function is a method of str that takes no arguments, and `text` is a str.
    let answer = unsafe {
        Bound::from_owned_ptr_or_err(text.py(), is_ascii(text.as_ptr(), std::ptr::null_mut()))?
    };
    let ascii = answer.is(pyo3::types::PyBool::new(text.py(), true));
    ascii.then(|| text.to_str().map(str::as_bytes)).transpose()
}

fn widen(text: &Bound<PyString>, out: &mut Vec<u32>) -> PyResult<()> {
    // SAFETY: `text` is a str, and the copy goes to reserved room of the length that is passed.
    unsafe {
        let length = ffi::PyUnicode_GetLength(text.as_ptr());
        out.reserve(length as usize);
        // The characters usually follow the header, in up to two bytes each.
        let lines = (64..(2 * length as usize).min(4096)).step_by(64);
        lines.for_each(|at| prefetch(text.as_ptr().cast::<u8>().wrapping_add(at)));
        if ffi::PyUnicode_AsUCS4(text.as_ptr(), out.as_mut_ptr().add(out.len()), length, 0)
            .is_null()
        {
            return Err(PyErr::fetch(text.py()));
        }
        out.set_len(out.len() + length as usize);
    }
    Ok(())
}

/// A list of tokens, UTF-8 bytes, or a missing text.
fn push_other(
    item: &Bound<PyAny>,
    row: usize,
    class: u32,
    is_ascii: ffi::PyCFunction,
    batch: &mut Batch,
) -> PyResult<usize> {
    let wrong_type = |what: &str, found: &Bound<PyAny>| -> PyResult<usize> {
        let name = found.get_type().name()?;
        let remedy = "Each document must be a str, a list of str tokens, or missing.";
        Err(PyTypeError::new_err(format!("X[{row}] {what} of type {name}. {remedy}")))
    };
    let start = batch.bytes.len();
    let is_array =
        || item.getattr(intern!(item.py(), "ndim")).is_ok_and(|n| n.eq(1).unwrap_or(false));
    if let Ok(bytes) = item.cast::<PyBytes>() {
        let invalid = |_| PyValueError::new_err(format!("X[{row}] is not UTF-8. Decode it first."));
        batch
            .bytes
            .extend_from_slice(str::from_utf8(bytes.as_bytes()).map_err(invalid)?.as_bytes());
    } else if item.is_instance_of::<PyTuple>() {
        // A row of a `Corpus`, a `zip` or a cursor would pass for tokens, its label among them.
        return Err(PyTypeError::new_err(format!(
            "X[{row}] is a tuple. Pass the texts as X and the labels as y, or tokens as a list."
        )));
    } else if item.is_instance_of::<PyList>() || is_array() {
        let mut wide = Vec::new();
        for token in item.try_iter()? {
            let token = token?;
            let Ok(token) = token.cast::<PyString>() else {
                return wrong_type("has a token", &token);
            };
            batch.bytes.push(TOKEN_START);
            if let Some(ascii) = borrow_ascii(token, is_ascii)? {
                batch.bytes.extend_from_slice(ascii);
            } else {
                wide.clear();
                widen(token, &mut wide)?;
                crate::utf8::encode(&wide, &mut batch.bytes);
            }
        }
    } else if !is_missing(item) {
        return wrong_type("is", item);
    }
    batch.push_range(start..batch.bytes.len(), class);
    Ok(batch.bytes.len() - start)
}
