//! The bytes of a file or a pipe, decompressed and as UTF-8.

#![allow(unsafe_code, reason = "it calls the system directly")]

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use bzip2::bufread::BzDecoder;
use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::GzDecoder;
use liblzma::bufread::XzDecoder;
use xxhash_rust::xxh3::xxh3_64;

use super::decoding::{Ascii, Charset, INPUT_BUFFER, Members, Transcoder};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// Windows of up to 2 GiB, as `zstd --long=31` makes them.
const ZSTD_WINDOW_LOG: u32 = 31;
/// A file of up to this size is read at once. Larger reads pass the buffer by.
const SMALL_FILE: usize = 8 << 10;
/// What follows bzip2's header: the mark of a block, or of the end of an empty stream.
const BZIP2_MARKS: [&[u8]; 2] = [b"1AY&SY", b"\x17rE8P\x90"];
/// How long a live stream waits for the rest of a block.
const BLOCK_PATIENCE: Duration = Duration::from_millis(20);
/// How long a live stream waits, after the first line, for more lines that could show its format.
const PEEK_PATIENCE: Duration = Duration::from_millis(500);

pub enum ByteSource {
    File(PathBuf),
    /// A named pipe or a device, or else standard input.
    Pipe(Option<PathBuf>),
    Memory(Vec<u8>),
    /// Any reader. An [`Error`] wrapped in its I/O error is passed on unchanged.
    Reader(Box<dyn Read + Send>),
}

/// Opens on first use, so that a corpus of many files holds few of them open.
pub struct Stream {
    /// How errors name it.
    pub name: String,
    origin: Option<ByteSource>,
    encoding: Charset,
    bytes: Box<dyn Read + Send>,
    /// Bytes that were peeked at and not yet read.
    head: Cursor<Vec<u8>>,
    compressed: bool,
    live: bool,
    paused: bool,
    /// How much of `head` the last `peek` gave. The next one waits for a line past it.
    shown: usize,
    consumed: Arc<AtomicU64>,
    /// The length and the hash of the bytes that the stream must start with.
    expected: Option<(usize, u64)>,
    /// A local file's version when it was first opened.
    version: Option<Version>,
}

impl Stream {
    pub fn new(name: String, origin: ByteSource, encoding: Charset) -> Self {
        Self {
            name,
            origin: Some(origin),
            encoding,
            bytes: Box::new(io::empty()),
            head: Cursor::default(),
            compressed: false,
            live: false,
            paused: false,
            shown: 0,
            consumed: Arc::default(),
            expected: None,
            version: None,
        }
    }

    /// A live stream gives what it has when its pipe is slow, and is then paused.
    #[must_use]
    pub fn live(self, live: bool) -> Self {
        Self { live: live && matches!(self.origin, Some(ByteSource::Pipe(_))), ..self }
    }

    /// Fails unless the stream starts as `earlier` did, since the layout was guessed from that.
    #[must_use]
    pub fn starting_as(self, earlier: &Self) -> Self {
        let start = earlier.peeked(INPUT_BUFFER);
        Self { expected: Some((start.len(), xxh3_64(start))), version: earlier.version, ..self }
    }

    /// Whether the last `peek` or `fill` came short although more may follow.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn is_compressed(&self) -> bool {
        self.compressed
    }

    /// Bytes taken from the origin so far.
    pub fn consumed(&self) -> u64 {
        self.consumed.load(Relaxed)
    }

    /// The first `size` bytes, or all if there are fewer, or the whole lines before a pause.
    /// Reading still starts at the first.
    pub fn peek(&mut self, size: usize, workers: &Workers) -> Result<&[u8]> {
        self.open(workers)?;
        self.fill_head(size, workers)?;
        self.shown = self.peeked(size).len();
        Ok(self.peeked(size))
    }

    /// What the last `peek` of `size` bytes gave.
    pub fn peeked(&self, size: usize) -> &[u8] {
        let head = self.head.get_ref();
        let head = &head[..size.min(head.len())];
        &head[..if self.paused { lines_length(head) } else { head.len() }]
    }

    /// Fills `buffer` from `filled` on. It stays short at the end, at a pause, or on an error.
    pub fn fill(&mut self, buffer: &mut [u8], filled: &mut usize, workers: &Workers) -> Result<()> {
        self.open(workers)?;
        if let Some((length, hash)) = self.expected.take()
            && xxh3_64(self.fill_head(length, workers)?) != hash
        {
            return Err(changed(&self.name));
        }
        *filled += self.head.read(&mut buffer[*filled..]).expect("memory can be read");
        let started = Instant::now();
        self.fill_from_bytes(buffer, filled, |_| started.elapsed() >= BLOCK_PATIENCE, workers)
    }

    fn fill_head(&mut self, size: usize, workers: &Workers) -> Result<&[u8]> {
        let mut head = std::mem::take(self.head.get_mut());
        let mut filled = head.len();
        head.reserve_exact(size.saturating_sub(filled));
        head.resize(size.max(filled), 0);
        let seen = if self.paused { self.shown } else { 0 };
        let mut first_line: Option<Instant> = None;
        let waited = |head: &[u8]| {
            if first_line.is_none() && lines_length(&head[seen..]) > 0 {
                first_line = Some(Instant::now());
            }
            first_line.is_some_and(|time| time.elapsed() >= PEEK_PATIENCE)
        };
        self.fill_from_bytes(&mut head, &mut filled, waited, workers)?;
        head.truncate(filled);
        self.head = Cursor::new(head);
        Ok(&self.head.get_ref()[..size.min(filled)])
    }

    /// A live stream pauses once `waited`, given the bytes so far, says that it has waited enough.
    fn fill_from_bytes(
        &mut self,
        buffer: &mut [u8],
        filled: &mut usize,
        mut waited: impl FnMut(&[u8]) -> bool,
        workers: &Workers,
    ) -> Result<()> {
        self.paused = false;
        while *filled < buffer.len() && !self.paused {
            match self.bytes.read(&mut buffer[*filled..]) {
                Ok(0) => break,
                Ok(count) => *filled += count,
                Err(error) => match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::Interrupted => {}
                    _ => return Err(self.explain(error)),
                },
            }
            workers.check()?;
            self.paused = self.live && *filled < buffer.len() && waited(&buffer[..*filled]);
        }
        Ok(())
    }

    fn explain(&self, error: io::Error) -> Error {
        let error = match error.downcast() {
            Ok(own) => return own,
            Err(error) => error,
        };
        if error.raw_os_error().is_some() || !self.compressed {
            return Error::Io(self.name.clone(), error);
        }
        let state = if error.kind() == ErrorKind::UnexpectedEof { "cut short" } else { "damaged" };
        Error::Invalid(format!(
            "{}: the compressed data is {state} ({error}). Download or compress the file again.",
            self.name
        ))
    }

    fn open(&mut self, workers: &Workers) -> Result<()> {
        let Some(origin) = self.origin.take() else { return Ok(()) };
        let raw: io::Result<Box<dyn Read + Send>> = match origin {
            ByteSource::File(path) => self.open_file(path),
            ByteSource::Pipe(path) => pipe::open(path),
            ByteSource::Memory(bytes) => Ok(Box::new(Cursor::new(bytes))),
            ByteSource::Reader(reader) => Ok(reader),
        };
        let raw = raw.map_err(|error| self.explain(error))?;
        self.bytes = Box::new(Metered(raw, self.consumed.clone()));

        if let Some(decoder) = self.decompressor(workers)? {
            (self.bytes, self.compressed) = (decoder, true);
        }

        let bom = Encoding::for_bom(self.fill_head(3, workers)?);
        self.head.get_mut().drain(..bom.map_or(0, |(_, length)| length));
        match bom.map_or(self.encoding, |(encoding, _)| Charset::Standard(encoding)) {
            Charset::Standard(encoding) if encoding == UTF_8 => {}
            Charset::Standard(encoding) => {
                self.bytes = Box::new(Transcoder::new(self.rest(), encoding));
            }
            Charset::Ascii => self.bytes = Box::new(Ascii(self.rest())),
        }
        Ok(())
    }

    fn open_file(&mut self, path: PathBuf) -> io::Result<Box<dyn Read + Send>> {
        let file = File::open(path)?;
        let version = Version::of(&file)?;
        if *self.version.get_or_insert(version) != version {
            return Err(io::Error::other(changed(&self.name)));
        }
        let file = Unchanged { file, version, name: self.name.clone(), position: 0 };
        // The first look is at a few bytes, which would each cost two system calls.
        Ok(Box::new(BufReader::with_capacity(SMALL_FILE, file)))
    }

    /// For the compression that the first bytes show, if any.
    fn decompressor(&mut self, workers: &Workers) -> Result<Option<Box<dyn Read + Send>>> {
        // A text may well start with bzip2's letters, so it takes more bytes to tell.
        let length = if self.fill_head(4, workers)?.starts_with(b"BZh") { 10 } else { 4 };
        Ok(Some(match self.fill_head(length, workers)? {
            [0x1F, 0x8B, ..] => Box::new(Members::<GzDecoder<_>>::new(self.rest())),
            [b'B', b'Z', b'h', _, next @ ..] if BZIP2_MARKS.contains(&next) => {
                Box::new(Members::<BzDecoder<_>>::new(self.rest()))
            }
            [0xFD, b'7', b'z', b'X'] => Box::new(XzDecoder::new_multi_decoder(self.rest())),
            // The second is a skippable frame, with which pzstd starts its files.
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
                let decoder = zstd::Decoder::with_buffer(self.rest()).and_then(|mut decoder| {
                    decoder.window_log_max(ZSTD_WINDOW_LOG).map(|()| decoder)
                });
                Box::new(decoder.map_err(|error| self.explain(error))?)
            }
            _ => return Ok(None),
        }))
    }

    /// Takes all unread bytes, as the input of another layer.
    fn rest(&mut self) -> BufReader<Box<dyn Read + Send>> {
        let bytes = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        let rest = std::mem::take(&mut self.head).chain(bytes);
        BufReader::with_capacity(INPUT_BUFFER, Box::new(rest))
    }
}

/// The length of `bytes` up to its last line end of any kind.
fn lines_length(bytes: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1)
}

fn changed(name: &str) -> Error {
    Error::Invalid(format!(
        "{name}: the file changed while the corpus was being read. Read it again."
    ))
}

/// The metadata that shows whether a file has been written to.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    size: u64,
    modified: Option<SystemTime>,
}

impl Version {
    fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(|status| Self { size: status.len(), modified: status.modified().ok() })
    }
}

/// A file whose reads fail once it has been written to, so that old and new rows never mix.
struct Unchanged {
    file: File,
    version: Version,
    name: String,
    position: u64,
}

impl Read for Unchanged {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Once all of it is read, what happens to the file no longer matters.
        if self.position > 0 && self.position == self.version.size {
            return Ok(0);
        }
        let count = self.file.read(buffer)?;
        self.position += count as u64;
        if Version::of(&self.file)? != self.version {
            return Err(io::Error::other(changed(&self.name)));
        }
        Ok(count)
    }
}

struct Metered(Box<dyn Read + Send>, Arc<AtomicU64>);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

/// A read from a silent pipe gives up with `WouldBlock` after a moment, so that Ctrl-C is noticed.
#[cfg(unix)]
mod pipe {
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::fs::OpenOptionsExt;

    use super::{ErrorKind, File, PathBuf, Read, io};

    const PATIENCE_MS: i32 = 20;

    struct Pipe(File);

    pub fn open(path: Option<PathBuf>) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(Pipe(match path {
            Some(path) => File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?,
            None => io::stdin().as_fd().try_clone_to_owned()?.into(),
        })))
    }

    impl Read for Pipe {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let mut wait =
                libc::pollfd { fd: self.0.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: `wait` is one valid `pollfd`, and it outlives the call.
            match unsafe { libc::poll(&raw mut wait, 1, PATIENCE_MS) } {
                0 => Err(ErrorKind::WouldBlock.into()),
                -1 => Err(io::Error::last_os_error()),
                _ => self.0.read(buffer),
            }
        }
    }
}

#[cfg(not(unix))]
mod pipe {
    use super::{File, PathBuf, Read, io};

    pub fn open(path: Option<PathBuf>) -> io::Result<Box<dyn Read + Send>> {
        Ok(match path {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin()),
        })
    }
}
