//! Blocks that are written once and read back later: in memory while there is room, then on disk.
//!
//! The files have no name, so nothing is left behind however the process ends. Memory and disk
//! are given back as the blocks are dropped.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use bytes::{Bytes, BytesMut};

use crate::error::{Error, Result};
use crate::runtime::memory::{HUGE_PAGE, Memory};

/// Blocks start at multiples of this, so that they can be viewed as any of our element types.
const ALIGN: usize = 8;
/// The bytes of blocks in memory up to which slabs are small.
const SMALL_JOB: usize = 40 << 20;
const SMALL_SLAB: usize = 128 << 10;

/// One thread's writer.
pub struct SpillWriter {
    memory: Arc<Memory>,
    /// The unused rest of an allocation from which blocks in memory are cut.
    slab: BytesMut,
    file: Option<Arc<Mutex<File>>>,
}

pub struct SpillBlock<T> {
    place: Place,
    len: usize,
    element: PhantomData<T>,
}

enum Place {
    Memory(Bytes, Arc<Memory>),
    Disk(Arc<Mutex<File>>, u64),
}

impl SpillWriter {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self { memory: memory.clone(), slab: BytesMut::new(), file: None }
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<SpillBlock<T>> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let padded = bytes.len().next_multiple_of(ALIGN);
        let place = if self.memory.admit(padded) {
            self.keep(bytes, padded)
        } else {
            self.spill(bytes).map_err(disk_error)?
        };
        Ok(SpillBlock { place, len: values.len(), element: PhantomData })
    }

    fn keep(&mut self, bytes: &[u8], padded: usize) -> Place {
        if self.slab.capacity() < padded {
            // A slab holds about eight such blocks, so that little is left over at its end. A small
            // job gets small slabs, which the allocator hands on from each step to the next.
            let slab = match self.memory.buffered() {
                ..SMALL_JOB if padded > SMALL_SLAB / 4 => padded,
                ..SMALL_JOB => (16 * padded).min(SMALL_SLAB),
                _ => (8 * padded).next_multiple_of(HUGE_PAGE).min(4 * HUGE_PAGE),
            };
            self.slab = BytesMut::with_capacity(slab.max(padded));
        }
        self.slab.extend_from_slice(bytes);
        self.slab.resize(padded, 0);
        Place::Memory(self.slab.split().freeze(), self.memory.clone())
    }

    fn spill(&mut self, bytes: &[u8]) -> io::Result<Place> {
        let shared = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(Mutex::new(tempfile::tempfile()?))),
        };
        let mut file = shared.lock().unwrap();
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        Ok(Place::Disk(shared.clone(), offset))
    }
}

impl<T: Pod> SpillBlock<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Starts loading those of the values in `range` that exist and are in memory.
    #[inline]
    pub fn prefetch(&self, range: Range<usize>) {
        if let Place::Memory(bytes, _) = &self.place {
            let range = range.start * size_of::<T>()..range.end.min(self.len) * size_of::<T>();
            crate::runtime::simd::prefetch_lines(bytes.as_ptr(), range);
        }
    }

    /// The values, in place or read into `buffer`.
    pub fn read<'a>(&'a self, buffer: &'a mut Vec<T>) -> Result<&'a [T]> {
        match &self.place {
            _ if self.len == 0 => Ok(&[]),
            Place::Memory(bytes, _) => {
                Ok(bytemuck::cast_slice(&bytes[..self.len * size_of::<T>()]))
            }
            Place::Disk(file, offset) => {
                buffer.resize(self.len, T::zeroed());
                let mut file = file.lock().unwrap();
                file.seek(SeekFrom::Start(*offset)).map_err(disk_error)?;
                file.read_exact(bytemuck::cast_slice_mut(buffer)).map_err(disk_error)?;
                Ok(buffer)
            }
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Self::Memory(bytes, memory) = self {
            memory.release(bytes.len());
        }
    }
}

fn disk_error(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    let remedy = "set TMPDIR to a folder with room, or raise memory_limit";
    Error::Io(format!("temporary file in {} ({remedy})", folder.display()), error)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn in_memory<T>(block: &SpillBlock<T>) -> bool {
        matches!(block.place, Place::Memory(..))
    }

    #[test]
    fn blocks_read_back_as_written_under_any_limit() {
        let mut random = Rng::with_seed(3);
        for (limit, on_disk) in [(0, 150..=200), (1 << 20, 1..=149), (1 << 30, 0..=0)] {
            let mut writer = SpillWriter::new(&Memory::new(limit));
            let (mut written, mut byte_buffer, mut word_buffer) = (vec![], vec![], vec![]);
            for _ in 0..200 {
                // An odd number of bytes would misalign the words that follow.
                let bytes: Vec<u8> = (0..random.usize(..20)).map(|_| random.u8(..)).collect();
                let len = random.usize(..2200).saturating_sub(200);
                let words: Vec<u64> = (0..len).map(|_| random.u64(..)).collect();
                written.push((
                    writer.put(&bytes).unwrap(),
                    writer.put(&words).unwrap(),
                    bytes,
                    words,
                ));
                // A read between two writes moves the file's position.
                let (_, block, _, words) = &written[random.usize(..written.len())];
                assert_eq!(block.read(&mut word_buffer).unwrap(), words);
            }
            drop(writer);
            let spilled = written.iter().filter(|entry| !in_memory(&entry.1)).count();
            assert!(on_disk.contains(&spilled), "{spilled} blocks on disk under {limit}");
            random.shuffle(&mut written);
            for (byte_block, word_block, bytes, words) in written {
                assert_eq!(byte_block.read(&mut byte_buffer).unwrap(), bytes);
                assert_eq!(word_block.read(&mut word_buffer).unwrap(), words);
            }
        }
    }

    #[test]
    fn threads_read_one_file_at_once() {
        let mut writer = SpillWriter::new(&Memory::new(0));
        let blocks: Vec<_> = (0..500_u32).map(|n| writer.put(&[n; 100]).unwrap()).collect();
        let read_all = || {
            for (n, block) in (0..).zip(&blocks) {
                assert_eq!(block.read(&mut Vec::new()).unwrap(), [n; 100]);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(read_all)));
    }

    #[test]
    fn blocks_take_half_of_the_limit_and_give_it_back() {
        let memory = Memory::new(6000);
        let mut writer = SpillWriter::new(&memory);
        let mut count_in_memory = || {
            let blocks: Vec<_> = (0..6).map(|_| writer.put(&[0_u8; 1000]).unwrap()).collect();
            blocks.iter().filter(|block| in_memory(block)).count()
        };
        assert_eq!([count_in_memory(), count_in_memory()], [3, 3]);
        let mut reservation = memory.reserve();
        reservation.resize(3000, "a table", "").unwrap();
        assert_eq!(count_in_memory(), 1);
        drop(reservation);
        assert_eq!(count_in_memory(), 3);
    }
}
