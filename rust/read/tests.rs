use std::io::Write;

use fastrand::Rng;

use super::testing::{Outcome, check_any_cut, check_values, dialects, read, table};
use super::{Condition, Dedupe, Format, Groups, Label, Policy, Quoting, Skip, TagPolicy};

const SCHEDULES: [(usize, usize); 5] = [(1, 1 << 20), (1, 50), (2, 300), (3, 40), (8, 1000)];

fn labelled() -> Policy {
    Policy { labelled: true, ..Policy::default() }
}

fn jsonl(rows: impl IntoIterator<Item = (String, i64)>) -> Vec<u8> {
    let line =
        |(text, label)| format!("{{\"text\": \"{text}\", \"label\": {label}}}\n").into_bytes();
    rows.into_iter().flat_map(line).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn on_every_schedule(files: &[Vec<u8>], policy: impl Fn() -> Policy) -> Outcome {
    let files: Vec<&[u8]> = files.iter().map(Vec::as_slice).collect();
    let outcomes = SCHEDULES
        .map(|(threads, block)| read(&Format::JsonLines, &files, policy(), threads, block));
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
    outcomes[0].clone()
}

#[test]
fn rows_keep_their_order_and_dedupe_keeps_the_first() {
    let mut rng = Rng::with_seed(1);
    let rows: Vec<_> =
        (0..6000).map(|_| (format!("text {}", rng.u32(..4000)), rng.i64(1..6))).collect();
    let mut files: Vec<_> = rows.chunks(1500).map(|rows| jsonl(rows.to_vec())).collect();
    files[1] = zstd::encode_all(&files[1][..], 1).unwrap();
    files[3] = gzip(&files[3]);
    let mut expected: Vec<_> = rows
        .into_iter()
        .map(|(text, label)| (text.into_bytes(), Some(Label::Whole(label))))
        .collect();
    assert_eq!(on_every_schedule(&files, labelled).unwrap().0, expected);

    let mut seen = std::collections::HashSet::new();
    expected.retain(|row| seen.insert(row.0.clone()));
    let dedupe = || Policy { dedupe: Dedupe::Seen(foldhash::HashSet::default()), ..labelled() };
    let (kept, skipped) = on_every_schedule(&files, dedupe).unwrap();
    assert_eq!(skipped[Skip::Duplicate as usize], 6000 - expected.len() as u64);
    assert_eq!(kept, expected);
}

#[test]
fn a_copy_that_fails_a_condition_displaces_no_other() {
    let policy = || Policy {
        dedupe: Dedupe::Seen(foldhash::HashSet::default()),
        conditions: vec![Condition::new(">", &["1".into()], false, None).unwrap()],
        ..labelled()
    };
    let file = jsonl([1, 2, 3].map(|label| ("same".into(), label)));
    let (rows, skipped) = on_every_schedule(&[file], policy).unwrap();
    assert_eq!(rows, [(b"same".to_vec(), Some(Label::Whole(2)))]);
    assert_eq!([Skip::Where, Skip::Duplicate].map(|reason| skipped[reason as usize]), [1, 1]);
}

#[test]
fn tags_make_a_class_for_each_set_or_for_each_group() {
    let line = |tags| format!("{{\"text\": \"a\", \"label\": {tags}}}\n");
    let files = [["[7, 1]", "[1, 7, 1]", "[]", "[2]"].map(line).concat().into_bytes()];
    let labels = |policy: &dyn Fn() -> Policy| -> Result<Vec<_>, String> {
        Ok(on_every_schedule(&files, policy)?.0.into_iter().filter_map(|row| row.1).collect())
    };
    let set = |tags: &[i64]| Label::from_tags(tags.iter().copied().map(Label::Whole).collect());
    let sets = labels(&|| Policy { tags: TagPolicy::Sets, ..labelled() });
    assert_eq!(sets.unwrap(), [set(&[1, 7]), set(&[1, 7]), set(&[]), Label::Whole(2)]);
    assert!(labels(&labelled).unwrap_err().contains("lists of tags"));

    let grouped = |ranges: &[_]| Policy {
        groups: Some(Groups {
            named: foldhash::HashMap::default(),
            ranges: ranges.to_vec(),
            rest: Some(9),
        }),
        ..labelled()
    };
    let groups = labels(&|| grouped(&[(5.0..=7.0, Some(0))]));
    assert_eq!(groups.unwrap(), [0, 0, 9, 9].map(Label::Whole));
    let both = labels(&|| grouped(&[(5.0..=7.0, Some(0)), (0.0..=1.0, Some(1))]));
    assert!(both.unwrap_err().contains("two groups"));
}

#[test]
fn the_first_fault_in_row_order_is_the_error() {
    let sound = jsonl((0..5000).map(|row| (format!("text {row}"), 1)));
    let files = [gzip(&[&sound[..], b"oops\n", &sound, b"oops\n"].concat()), b"oops\n".to_vec()];
    let error = on_every_schedule(&files, labelled).unwrap_err();
    assert!(error.starts_with("file 0, line 5001: "), "{error}");
}

#[test]
fn classes_are_limited() {
    let classes = |count: i64| [jsonl((0..2 * count).map(|row| ("text".into(), row / 2)))];
    let read = |[file]: [Vec<u8>; 1]| read(&Format::JsonLines, &[&file], labelled(), 2, 1 << 16);
    assert_eq!(read(classes(65_535)).unwrap().0.len(), 2 * 65_535);
    assert!(read(classes(65_536)).unwrap_err().contains("more than 65535"));
}

#[test]
fn labels_have_one_form() {
    for five in ["5", "5.0", " 5,0 ", "+5", "5.00e+00", "５"] {
        assert_eq!(Label::parse(five, false), Some(Label::Whole(5)), "{five}");
    }
    assert_eq!(Label::parse("4,5", false), Some(Label::Fraction(4.5_f64.to_bits())));
    assert_eq!(Label::parse("De\u{301}c\u{327}u\u{A0}", false), Some(Label::Text("déçu".into())));
    assert_eq!(Label::parse("1,000", false), Some(Label::Text("1,000".into())));
    assert_eq!(Label::parse(" ", false), None);
    for (text, is_mark) in [("NaN", true), ("#N/A", true), ("inf", false), ("1e999", false)] {
        let label = Label::parse(text, false).unwrap();
        assert_eq!((label.marks_missing(), label), (is_mark, Label::Text(text.to_lowercase())));
    }
}

#[test]
fn no_format_depends_on_where_blocks_are_cut() {
    let json = [
        "{",
        "}",
        "[",
        "]",
        ",",
        "\"",
        "\\",
        "{\"text\":\"a\",\"label\":1}",
        "\"text\":",
        "\\ud83d",
        "{\"a\":",
        "{\"label\":[\"x\"]}",
        "{\"text\":\"a\",\"label\":[\"x\",1",
        "{\"a\":[{\"text\":[\"a\"],\"a\":{\"label\":1}}]}",
    ];
    let cells = ["\nTotal,", ",", "\t", "\"", "\"\"", "\",", "\"\t", "\n\"", ",1\n", "\t1\n"];
    let escaped = [&cells[..], &["\\", "\\\"", "'", "',", "\n%", "?"]].concat();
    let snap = ["review/text: ", "\nreview/text: b", "\nreview/score: 1", "\n\n", "review/"];
    let xml =
        ["<review>", "</review>", "\n<review><text>a</text><label>1</label>", "<text>", "</text>"];
    let cases: [(Format, &[&str]); 10] = [
        (Format::JsonLines, &json),
        (Format::Json { array: true }, &json),
        (Format::WrappedJson("a".into()), &json),
        (table(b',', Quoting::On, 1), &cells),
        (table(b',', Quoting::On, 2), &cells),
        (table(b'\t', Quoting::Either, 2), &cells),
        (table(b'\t', Quoting::Off, 2), &cells),
        (Format::Snap, &snap),
        (Format::Blitzer, &xml),
        (Format::FastText, &["__label__", "__label__1 ", "\"", "\n\"__label__"]),
    ];
    let mut rng = Rng::with_seed(2);
    for (format, marks) in cases.into_iter().chain(dialects().map(|format| (format, &escaped[..])))
    {
        let pieces = [marks, &["a", "é", " ", "\n", "\r\n"]].concat();
        for _ in 0..600 {
            let text: String =
                (0..rng.usize(..25)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            check_any_cut(&format, text.as_bytes());
        }
    }
}

#[test]
fn any_value_is_a_label_a_date_or_neither() {
    let pieces = "2008|03|4|13|0|99999|1252800000|-|-|/|.|,| |T|:|14:05|PM|Sep|Sun|$|e|−|é|年|NA";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut rng = Rng::with_seed(3);
    let mut text =
        || (0..rng.usize(..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
    for _ in 0..10_000 {
        check_values(&text(), &text());
    }
}
