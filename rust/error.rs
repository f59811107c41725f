//! The one error type of the crate.

use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// A bad value or bad file contents. The message says where, what, and what to do.
    Invalid(String),
    /// A failed read or write, with the path or the purpose of the file.
    Io(String, io::Error),
    /// The work cannot be done within the memory limit.
    Memory(String),
    /// Raised by the embedding program, to which it returns unchanged.
    Host(Box<dyn std::error::Error + Send + Sync>),
    /// Another worker failed, and its error is the one to report.
    Stopped,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(message) | Self::Memory(message) => f.write_str(message),
            Self::Io(file, error) => write!(f, "{file}: {error}"),
            Self::Host(error) => error.fmt(f),
            Self::Stopped => f.write_str("stopped"),
        }
    }
}

impl std::error::Error for Error {}
