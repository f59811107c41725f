//! Files that each hold one review.

use std::collections::VecDeque;

use super::formats::{FieldKey, RecordSink};
use super::reader::{CorpusPart, Parse};
use super::stream::Stream;
use super::text::{RECORD_LIMIT, count_lines, too_long};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// A run of files of one class.
pub struct DocumentFiles {
    files: VecDeque<Stream>,
    /// An error waits until the files before it are out.
    failure: Option<Error>,
    consumed: u64,
}

impl DocumentFiles {
    pub fn new(files: impl IntoIterator<Item = Stream>) -> Self {
        Self { files: files.into_iter().collect(), failure: None, consumed: 0 }
    }
}

impl CorpusPart for DocumentFiles {
    fn take(
        &mut self,
        buffer: &mut Vec<u8>,
        size: usize,
        workers: &Workers,
    ) -> Result<Option<Parse>> {
        let (mut documents, mut filled) = (Vec::new(), 0);
        while self.failure.is_none()
            && filled < size
            && let Some(mut file) = self.files.pop_front()
        {
            let start = filled;
            match read_whole(&mut file, buffer, &mut filled, workers) {
                Ok(()) => documents.push((file.name, start..filled)),
                Err(error @ (Error::Host(_) | Error::Stopped)) => return Err(error),
                Err(error) => self.failure = Some(error),
            }
            self.consumed += 1;
        }
        if documents.is_empty() {
            return self.failure.take().map_or(Ok(None), Err);
        }
        Ok(Some(Box::new(move |buffer, rows| {
            documents.into_iter().try_for_each(|(name, range)| {
                let text = &buffer[range];
                rows.put(FieldKey::Column(0), 0, text);
                rows.end_record().map_err(|fault| {
                    let line = 1 + count_lines(&text[..fault.offset(text)]);
                    Error::Invalid(format!("{name}, line {line}: {fault}"))
                })
            })
        })))
    }

    /// Counts files, whose sizes are not known beforehand.
    fn consumed(&self) -> u64 {
        self.consumed
    }
}

fn read_whole(
    file: &mut Stream,
    buffer: &mut Vec<u8>,
    end: &mut usize,
    workers: &Workers,
) -> Result<()> {
    let start = *end;
    loop {
        let size = start + (2 * (*end - start)).clamp(16 << 10, RECORD_LIMIT);
        buffer.resize(buffer.len().max(size), 0);
        file.fill(&mut buffer[..size], end, workers)?;
        if *end < size {
            return Ok(());
        } else if *end - start == RECORD_LIMIT {
            return Err(too_long(&file.name));
        }
    }
}
