//! The parser that Python has settled on for a file.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::read::{Dialect, Format, Quoting};

/// Mirrors `sentisel_fast.reading.syntax.Syntax`.
#[derive(FromPyObject)]
pub struct Syntax {
    parser: String,
    separator: char,
    quoting: Option<bool>,
    quote: char,
    escape: Option<char>,
    loose_column: Option<usize>,
    wrapper: String,
    width: (usize, usize),
    header: Vec<u8>,
    pub preamble: usize,
    pub mac_lines: bool,
}

impl Syntax {
    pub fn format(&self) -> PyResult<Format> {
        Ok(match self.parser.as_str() {
            "jsonl" => Format::JsonLines,
            "json" => Format::Json { array: false },
            "json array" => Format::Json { array: true },
            "wrapped json" => Format::WrappedJson(self.wrapper.clone()),
            "snap" => Format::Snap,
            "blitzer" => Format::Blitzer,
            "fasttext" => Format::FastText,
            "lines" => Format::Lines { keep_blank: false },
            "all lines" => Format::Lines { keep_blank: true },
            "table" | "arff" => Format::Table(Dialect {
                separator: self.separator as u8,
                quoting: match self.quoting {
                    Some(true) => Quoting::On,
                    Some(false) => Quoting::Off,
                    None => Quoting::Either,
                },
                quote: self.quote as u8,
                escape: self.escape.map(|escape| escape as u8),
                loose_column: self.loose_column,
                arff: self.parser == "arff",
                width: self.width.0..=self.width.1,
                header: self.header.clone(),
            }),
            other => return Err(PyValueError::new_err(format!("no parser is called {other:?}"))),
        })
    }
}
