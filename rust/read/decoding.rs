//! The layers that turn a file's bytes into plain UTF-8.

use std::io::{self, BufRead, Cursor, Read};

use bzip2::bufread::BzDecoder;
use encoding_rs::{Decoder, DecoderResult, Encoding};
use flate2::bufread::GzDecoder;

pub const INPUT_BUFFER: usize = 64 << 10;
/// Never part of UTF-8. It stands for bytes that don't fit the encoding, which are then an error
/// only in a field that is used.
const MISFIT: u8 = 0xFF;

#[derive(Clone, Copy)]
pub enum Charset {
    /// To the Encoding Standard, "ascii" is a name of Windows-1252.
    Ascii,
    Standard(&'static Encoding),
}

/// A decoder of one compressed stream, which takes no byte past that stream's end.
pub trait Member: Read {
    type Input: BufRead;

    fn open(input: Self::Input) -> Self;
    fn input(&mut self) -> &mut Self::Input;
    fn close(self) -> Self::Input;
}

macro_rules! members {
    ($($decoder:ident),*) => {$(
        impl<R: BufRead> Member for $decoder<R> {
            type Input = R;

            fn open(input: R) -> Self {
                Self::new(input)
            }

            fn input(&mut self) -> &mut R {
                self.get_mut()
            }

            fn close(self) -> R {
                self.into_inner()
            }
        }
    )*};
}
members!(GzDecoder, BzDecoder);

/// Compressed streams one after another, with any padding of zeros between and after them.
pub struct Members<D>(Option<D>);

impl<D: Member> Members<D> {
    pub fn new(input: D::Input) -> Self {
        Self(Some(D::open(input)))
    }
}

impl<D: Member> Read for Members<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.input().fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                0 if rest.is_empty() => self.0 = None,
                0 => self.0 = self.0.take().map(|member| D::open(member.close())),
                zeros => member.input().consume(zeros),
            }
        }
        Ok(0)
    }
}

pub struct Ascii<R>(pub R);

impl<R: Read> Read for Ascii<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        for byte in &mut buffer[..count] {
            *byte = if byte.is_ascii() { *byte } else { MISFIT };
        }
        Ok(count)
    }
}

pub struct Transcoder<R> {
    input: R,
    decoder: Option<Decoder>,
    output: Cursor<Vec<u8>>,
}

impl<R> Transcoder<R> {
    pub fn new(input: R, encoding: &'static Encoding) -> Self {
        let decoder = Some(encoding.new_decoder_without_bom_handling());
        Self { input, decoder, output: Cursor::default() }
    }
}

impl<R: BufRead> Read for Transcoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.output.read(buffer)?;
            let (0, Some(decoder)) = (count, &mut self.decoder) else { return Ok(count) };
            let input = self.input.fill_buf()?;
            let input = &input[..input.len().min(INPUT_BUFFER / 8)];
            let last = input.is_empty();
            self.output.set_position(0);
            let output = self.output.get_mut();
            output.resize(3 * input.len() + 16, 0);
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(input, output, last);
            output.truncate(written);
            self.input.consume(read);
            match result {
                DecoderResult::Malformed(..) => output.push(MISFIT),
                DecoderResult::InputEmpty if last => self.decoder = None,
                _ => {}
            }
        }
    }
}
