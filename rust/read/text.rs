//! Cuts a text file into blocks of whole records.

use std::sync::Arc;

use memchr::memchr_iter;

use super::formats::Format;
use super::reader::{CorpusPart, Parse};
use super::stream::Stream;
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// The most bytes that one record may have, after decompression.
pub const RECORD_LIMIT: usize = 64 << 20;

pub struct TextFile {
    stream: Stream,
    format: Arc<Format>,
    /// Bytes before the first record, such as a title and a header.
    preamble: usize,
    /// Whether lines end in a lone carriage return.
    mac_lines: bool,
    /// The start of the record that the last block had to leave.
    carry: Vec<u8>,
    /// The line on which `carry` starts.
    line: usize,
    /// How the stream ended. An error waits until the records before it are out.
    end: Option<Result<()>>,
    finished: bool,
}

impl TextFile {
    pub fn new(stream: Stream, format: Format, preamble: usize, mac_lines: bool) -> Self {
        let (format, carry) = (Arc::new(format), Vec::new());
        Self { stream, format, preamble, mac_lines, carry, line: 1, end: None, finished: false }
    }

    /// Reads until `buffer` holds `size` bytes or the stream ends or pauses.
    fn fill(&mut self, buffer: &mut Vec<u8>, filled: &mut usize, size: usize, workers: &Workers) {
        if self.end.is_some() {
            return;
        }
        if buffer.len() < size {
            buffer.resize(size, 0);
        }
        let start = *filled;
        let result = self.stream.fill(&mut buffer[..size], filled, workers);
        if result.is_err() || (*filled < size && !self.stream.is_paused()) {
            self.end = Some(result);
        }
        if self.mac_lines {
            mend_mac_lines(&mut buffer[start..*filled]);
        }
    }
}

impl CorpusPart for TextFile {
    fn take(
        &mut self,
        buffer: &mut Vec<u8>,
        size: usize,
        workers: &Workers,
    ) -> Result<Option<Parse>> {
        if self.finished {
            return Ok(None);
        }
        if self.preamble > 0 {
            let (preamble, mut filled) = (std::mem::take(&mut self.preamble), 0);
            self.fill(buffer, &mut filled, preamble, workers);
            self.line += count_lines(&buffer[..filled]);
        }
        let mut filled = self.carry.len();
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&self.carry);
        let length = loop {
            let size = size.max(2 * filled).min(RECORD_LIMIT);
            self.fill(buffer, &mut filled, size, workers);
            match self.end.take_if(|end| !matches!(end, Err(Error::Invalid(_)))) {
                Some(Err(error)) => return Err(error),
                Some(Ok(())) => {
                    self.finished = true;
                    break filled;
                }
                None => {}
            }
            let length = self.format.whole_records(&buffer[..filled]);
            if length > 0 || self.is_paused() {
                break length;
            }
            self.end.take().transpose()?;
            if filled == RECORD_LIMIT {
                return Err(too_long(&format!("{}, line {}", self.stream.name, self.line)));
            }
        };
        self.carry.clear();
        self.carry.extend_from_slice(&buffer[length..filled]);

        let (name, format) = (self.stream.name.clone(), self.format.clone());
        let (first_line, last) = (self.line, self.finished);
        self.line += count_lines(&buffer[..length]);
        Ok(Some(Box::new(move |buffer, rows| {
            let block = &buffer[..length];
            format.parse(block, last, rows).map_err(|fault| {
                let line = first_line + count_lines(&block[..fault.offset(block)]);
                Error::Invalid(format!("{name}, line {line}: {fault}"))
            })
        })))
    }

    fn is_slow(&self) -> bool {
        self.stream.is_compressed()
    }

    fn is_paused(&self) -> bool {
        self.stream.is_paused()
    }

    fn consumed(&self) -> u64 {
        self.stream.consumed()
    }
}

pub fn mend_mac_lines(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = if *byte == b'\r' { b'\n' } else { *byte };
    }
}

pub fn count_lines(bytes: &[u8]) -> usize {
    memchr_iter(b'\n', bytes).count()
}

pub fn too_long(place: &str) -> Error {
    Error::Invalid(format!(
        "{place}: a record passes the limit of {} MiB. Look for a quote that never closes, or pass \
         format= (--format) if the file is in another format. If one JSON object holds all the \
         records, save each on a line of its own.",
        RECORD_LIMIT >> 20
    ))
}
