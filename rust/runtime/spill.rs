//! Blocks that are written once and read back later: in memory while there is room, then on disk.
//!
//! The files have no name, so nothing is left behind however the process ends. Memory and disk
//! are given back as the blocks are dropped.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use bytes::{Bytes, BytesMut};

use crate::error::{Error, Result};
use crate::runtime::memory::{HUGE_PAGE, Memory};

/// Blocks start at multiples of this, so that they can be viewed as any of our element types.
const ALIGN: usize = 8;
/// The bytes of blocks in memory up to which slabs are small.
const SMALL_JOB: usize = 200 << 20;
const SMALL_SLAB: usize = 128 << 10;

/// One thread's writer.
pub struct SpillWriter {
    store: Arc<Store>,
    /// The unused rest of an allocation from which blocks in memory are cut.
    slab: BytesMut,
}

pub struct SpillBlock<T> {
    store: Arc<Store>,
    index: usize,
    len: usize,
    element: PhantomData<T>,
}

/// The values of a block. They stay valid even if the block is moved to disk meanwhile.
pub enum BlockValues<'a, T> {
    InPlace(Bytes),
    Copied(&'a [T]),
}

/// Where each of one writer's blocks is: in memory or on disk.
pub(super) struct Store {
    memory: Arc<Memory>,
    state: Mutex<StoreState>,
}

#[derive(Default)]
struct StoreState {
    places: Vec<Place>,
    /// No block before this one is in memory.
    first_in_memory: usize,
    file: Option<File>,
}

enum Place {
    Memory(Bytes),
    Disk(u64),
    Dropped,
}

impl SpillWriter {
    pub fn new(memory: &Arc<Memory>) -> Self {
        let store = Arc::new(Store { memory: memory.clone(), state: Mutex::default() });
        memory.register(&store);
        Self { store, slab: BytesMut::new() }
    }

    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<SpillBlock<T>> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let kept = self.store.memory.admit(bytes.len()).then(|| self.keep(bytes));
        let mut state = self.store.state.lock().unwrap();
        let place = match kept {
            Some(bytes) => Place::Memory(bytes),
            None => write(&mut state.file, bytes).map_err(disk_error)?,
        };
        state.places.push(place);
        let (store, index) = (self.store.clone(), state.places.len() - 1);
        Ok(SpillBlock { store, index, len: values.len(), element: PhantomData })
    }

    fn keep(&mut self, bytes: &[u8]) -> Bytes {
        let padded = bytes.len().next_multiple_of(ALIGN);
        if self.slab.capacity() < padded {
            // A slab holds about eight such blocks, so that little is left over at its end. A small
            // job gets small slabs, which the allocator hands on from each step to the next.
            let slab = match self.store.memory.buffered() {
                ..SMALL_JOB if padded > SMALL_SLAB / 4 => padded,
                ..SMALL_JOB => (16 * padded).min(SMALL_SLAB),
                _ => (8 * padded).next_multiple_of(HUGE_PAGE).min(4 * HUGE_PAGE),
            };
            self.slab = BytesMut::with_capacity(slab.max(padded));
        }
        self.slab.extend_from_slice(bytes);
        self.slab.resize(padded, 0);
        let mut kept = self.slab.split().freeze();
        kept.truncate(bytes.len());
        kept
    }
}

impl Store {
    /// Moves blocks to disk for as long as memory is crowded. They go in order, to free whole slabs.
    pub(super) fn evict(&self) -> Result<()> {
        let StoreState { places, first_in_memory, file } = &mut *self.state.lock().unwrap();
        while *first_in_memory < places.len() && self.memory.is_crowded() {
            if let Place::Memory(bytes) = &places[*first_in_memory] {
                let on_disk = write(file, bytes).map_err(disk_error)?;
                self.memory.release(bytes.len());
                places[*first_in_memory] = on_disk;
            }
            *first_in_memory += 1;
        }
        Ok(())
    }
}

fn write(file: &mut Option<File>, bytes: &[u8]) -> io::Result<Place> {
    let file = match file {
        Some(file) => file,
        None => file.insert(tempfile::tempfile()?),
    };
    let offset = file.seek(SeekFrom::End(0))?;
    file.write_all(bytes)?;
    Ok(Place::Disk(offset))
}

impl<T: Pod> SpillBlock<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Starts loading those of the values in `range` that exist and are in memory.
    #[inline]
    pub fn prefetch(&self, range: Range<usize>) {
        if let Place::Memory(bytes) = &self.store.state.lock().unwrap().places[self.index] {
            let range = range.start * size_of::<T>()..range.end.min(self.len) * size_of::<T>();
            crate::runtime::simd::prefetch_lines(bytes.as_ptr(), range);
        }
    }

    /// The values, in place or read into `buffer`.
    pub fn read<'a>(&self, buffer: &'a mut Vec<T>) -> Result<BlockValues<'a, T>> {
        let StoreState { places, file, .. } = &mut *self.store.state.lock().unwrap();
        match (&places[self.index], file) {
            _ if self.len == 0 => Ok(BlockValues::Copied(&[])),
            (Place::Memory(bytes), _) => Ok(BlockValues::InPlace(bytes.clone())),
            (Place::Disk(offset), Some(file)) => {
                buffer.resize(self.len, T::zeroed());
                file.seek(SeekFrom::Start(*offset)).map_err(disk_error)?;
                file.read_exact(bytemuck::cast_slice_mut(buffer)).map_err(disk_error)?;
                Ok(BlockValues::Copied(buffer))
            }
            _ => unreachable!("a block is in memory or in its store's file until it is dropped"),
        }
    }
}

impl<T> Drop for SpillBlock<T> {
    fn drop(&mut self) {
        let Ok(mut state) = self.store.state.lock() else { return };
        let place = std::mem::replace(&mut state.places[self.index], Place::Dropped);
        // Freeing a slab takes a system call, for which other threads should not wait.
        drop(state);
        if let Place::Memory(bytes) = place {
            self.store.memory.release(bytes.len());
        }
    }
}

impl<T: Pod> Deref for BlockValues<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::InPlace(bytes) => bytemuck::cast_slice(bytes),
            Self::Copied(values) => values,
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
        matches!(block.store.state.lock().unwrap().places[block.index], Place::Memory(_))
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
                assert_eq!(*block.read(&mut word_buffer).unwrap(), words[..]);
            }
            drop(writer);
            let spilled = written.iter().filter(|entry| !in_memory(&entry.1)).count();
            assert!(on_disk.contains(&spilled), "{spilled} blocks on disk under {limit}");
            random.shuffle(&mut written);
            for (byte_block, word_block, bytes, words) in written {
                assert_eq!(*byte_block.read(&mut byte_buffer).unwrap(), bytes[..]);
                assert_eq!(*word_block.read(&mut word_buffer).unwrap(), words[..]);
            }
        }
    }

    #[test]
    fn threads_read_one_file_at_once() {
        let mut writer = SpillWriter::new(&Memory::new(0));
        let blocks: Vec<_> = (0..500_u32).map(|n| writer.put(&[n; 100]).unwrap()).collect();
        let read_all = || {
            for (n, block) in (0..).zip(&blocks) {
                assert_eq!(*block.read(&mut Vec::new()).unwrap(), [n; 100]);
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

    #[test]
    fn a_reservation_moves_blocks_to_disk_even_while_they_are_read() {
        let memory = Memory::new(6000);
        let mut writer = SpillWriter::new(&memory);
        let blocks = [1_u8, 2, 3].map(|n| writer.put(&[n; 1000]).unwrap());
        let mut buffer = Vec::new();
        let first = blocks[0].read(&mut buffer).unwrap();
        let mut reservation = memory.reserve();
        reservation.resize(3000, "a table", "").unwrap();
        assert_eq!(blocks.each_ref().map(in_memory), [false, false, true]);
        assert_eq!(*first, [1; 1000]);
        assert_eq!(*blocks[1].read(&mut Vec::new()).unwrap(), [2; 1000]);
        assert!(reservation.resize(6001, "a table", "").is_err());
        assert_eq!(memory.free(), 3000);
    }
}
