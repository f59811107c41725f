//! The first records of a file with all their fields, from which its layout is settled.

use super::formats::{Fault, FieldKey, Format, Parsed, RecordSink};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// An offset on the record's first line.
    pub at: usize,
    /// Names and values. Columns have empty names.
    pub fields: Vec<(Vec<u8>, Vec<u8>)>,
    /// Why the record could not be read.
    pub fault: Option<String>,
}

impl Record {
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.fields.iter().map(|field| &field.0[..])
    }
}

/// Up to `most` records of `head`. `last` says that the file ends with it.
pub fn sample(format: &Format, head: &[u8], last: bool, most: usize) -> Vec<Record> {
    let block = if last { head } else { &head[..format.whole_records(head)] };
    let mut sampler = Sampler { block, records: Vec::new(), current: Record::default(), most };
    // The only error is the sampler's own, when it is full.
    let _ = format.parse(block, last, &mut sampler);
    sampler.records
}

/// Bounds the memory of a record that is all fields. One more than a table may have.
const MOST_FIELDS: usize = (1 << 14) + 1;
/// Enough of a value to tell a name from a review.
const SHOWN_BYTES: usize = 1 << 10;

struct Sampler<'a> {
    block: &'a [u8],
    records: Vec<Record>,
    current: Record,
    most: usize,
}

impl RecordSink for Sampler<'_> {
    fn field(&mut self, key: FieldKey, at: usize) -> Option<&mut Vec<u8>> {
        let fields = &mut self.current.fields;
        match fields.len() {
            0 => self.current.at = at,
            MOST_FIELDS => return None,
            _ => {}
        }
        let name = if let FieldKey::Name(name) = key { name.to_vec() } else { Vec::new() };
        fields.push((name, Vec::new()));
        fields.last_mut().map(|field| &mut field.1)
    }

    fn end_record(&mut self) -> Parsed {
        for (name, value) in &mut self.current.fields {
            name.truncate(SHOWN_BYTES);
            value.truncate(SHOWN_BYTES);
        }
        self.records.push(std::mem::take(&mut self.current));
        if self.records.len() < self.most { Ok(()) } else { Err(Fault::Fatal(0, String::new())) }
    }

    /// An empty row shows nothing of the layout.
    fn empty_row(&mut self) -> Parsed {
        Ok(())
    }

    fn reject(&mut self, fault: Fault) -> Parsed {
        self.current.at = fault.offset(self.block);
        self.current.fault = Some(fault.to_string());
        self.end_record()
    }

    fn forget_record(&mut self) {
        self.current = Record::default();
    }
}
