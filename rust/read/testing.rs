//! What the unit tests and the fuzz targets share.

use encoding_rs::UTF_8;

use super::{
    ByteSource, Charset, Condition, CorpusPart, CorpusReader, Date, Dialect, Field, Format, Label,
    Period, Policy, Projection, Quoting, Skip, Stream, TagPolicy, TextFile, View, sample,
};
use crate::batch::UNCOUNTED;
use crate::runtime::workers::Workers;

/// The rows in order and the skipped rows by reason, or the error.
pub type Outcome = Result<(Vec<(Vec<u8>, Option<Label>)>, [u64; Skip::NAMES.len()]), String>;

pub fn table(separator: u8, quoting: Quoting, columns: usize) -> Format {
    Format::Table(Dialect::new(separator, quoting, columns..=columns))
}

/// Tables of two columns with each kind of quoting, escapes and loose columns.
pub fn dialects() -> impl Iterator<Item = Format> {
    [Quoting::On, Quoting::Off, Quoting::Either].into_iter().flat_map(|quoting| {
        let table = |separator| Dialect::new(separator, quoting, 2..=2);
        [
            Dialect { escape: Some(b'\\'), ..table(b',') },
            Dialect { quote: b'\'', escape: Some(b'\\'), arff: true, ..table(b',') },
            Dialect { loose_column: Some(0), ..table(b',') },
            Dialect { loose_column: Some(1), ..table(b' ') },
        ]
        .map(Format::Table)
    })
}

/// Each condition tests the label.
fn projection(format: &Format, n_conditions: usize) -> Projection {
    let name = |name: &str| Field::Name(name.into());
    let (text, label) = match format {
        Format::Table(_) => (Field::Column(0), Field::Column(1)),
        Format::Snap => (name("review/text"), name("review/score")),
        Format::Lines { .. } => (Field::Column(0), Field::Constant(b"pos".into())),
        Format::WrappedJson(_) => (name("text"), name("a.label")),
        _ => (name("text"), name("label")),
    };
    let view = View { field: 1, ..View::default() };
    Projection {
        fields: vec![text, label],
        texts: 1,
        label: Some(view),
        tested: vec![view; n_conditions],
        ..Projection::default()
    }
}

pub fn read(
    format: &Format,
    files: &[&[u8]],
    policy: Policy,
    threads: usize,
    block: usize,
) -> Outcome {
    let parts = files.iter().enumerate().map(|(index, bytes)| {
        let stream = Stream::new(
            format!("file {index}"),
            ByteSource::Memory(bytes.to_vec()),
            Charset::Standard(UTF_8),
        );
        (
            Box::new(TextFile::new(stream, format.clone(), 0, false)) as Box<dyn CorpusPart>,
            projection(format, policy.conditions.len()),
        )
    });
    let reader = CorpusReader::new(parts.collect(), policy, None).with_block_bytes(block);
    let owned = |(text, class): (&[u8], u32)| (text.to_vec(), class);
    let held = Workers::unwatched(threads).map_batches(
        &reader,
        || (),
        |(), batch| Ok(batch.rows().map(owned).collect::<Vec<_>>()),
    );
    let rows = held.map_err(|error| error.to_string())?.1.concat();
    let filter = reader.filter();
    let label = |class| (class != UNCOUNTED).then(|| filter.classes.labels[class as usize].clone());
    Ok((rows.into_iter().map(|(text, class)| (text, label(class))).collect(), filter.stats.skipped))
}

/// Panics unless `bytes` reads alike in one block and in tiny ones, and gives only UTF-8.
pub fn check_any_cut(format: &Format, bytes: &[u8]) {
    // A decompressor may lose the output of the call that fails, so damage is found at a block.
    if bytes.starts_with(b"\x1F\x8B") || bytes.starts_with(b"\x28\xB5") {
        return;
    }
    sample(format, bytes, false, 10);
    for skip_malformed in [false, true] {
        let policy = || Policy {
            labelled: true,
            every_row: true,
            skip_malformed,
            tags: TagPolicy::Sets,
            ..Policy::default()
        };
        let whole = read(format, &[bytes], policy(), 1, bytes.len() * 3 + 1);
        for block in [1, 13] {
            let cut = read(format, &[bytes], policy(), 1, block);
            assert_eq!(cut, whole, "{format:?} on {}", bytes.escape_ascii());
        }
        assert!(whole.iter().flat_map(|read| &read.0).all(|row| str::from_utf8(&row.0).is_ok()));
    }
}

/// Panics unless labels, dates and conditions agree with themselves on these texts.
pub fn check_values(value: &str, operand: &str) {
    // A label, and the name of a day, read back as themselves.
    if let Some(Label::Whole(whole)) = Label::parse(value, false) {
        assert_eq!(Label::parse(&whole.to_string(), false), Some(Label::Whole(whole)));
    }
    if let Ok(date) = Date::parse(value, None)
        && let Some(day) = date.name(Period::Day)
    {
        assert!(Date::parse(&day, None).unwrap().compare(&date).is_eq());
    }
    let test = |operator| {
        Condition::new(operator, &[operand.into()], false, None).ok()?.test(value, None).ok()?
    };
    for (one, opposite) in [("=", "!="), ("<", ">="), (">", "<=")] {
        assert_eq!(test(one), test(opposite).map(|met| !met));
    }
}
