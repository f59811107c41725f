//! What to take from the records of one part, and how a record's key finds its field.

use super::date::Period;

#[derive(Clone, Debug)]
pub enum Field {
    Name(String),
    Column(usize),
    /// The same in every record, as a class in the file's name is.
    Constant(Vec<u8>),
}

/// One use of a field.
#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    /// An index into [`Projection::fields`].
    pub field: usize,
    /// Take the field as a date, and give this period of it.
    pub period: Option<Period>,
    pub day_first: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Projection {
    /// Each field once, however many uses it has. The first `texts` hold the text.
    pub fields: Vec<Field>,
    pub texts: usize,
    pub label: Option<View>,
    /// Whether `NA` is a label, as it is in a file's name or after `__label__`.
    pub marks_are_labels: bool,
    /// What each condition of the pass tests.
    pub tested: Vec<View>,
    /// What the pass keeps beside each row.
    pub kept: Vec<View>,
    /// Names that are known to be fields of their own, as `_id` is beside `id`.
    pub others: Vec<String>,
}

/// The wanted fields that a key leads to.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub field: Option<usize>,
    /// Whether the key is the name exactly, which no other spelling then overrides.
    pub exact: bool,
    /// Whether a wanted name is a dotted path that starts with the key.
    pub has_inner: bool,
}

impl Projection {
    pub(super) fn find(&self, key: &[u8]) -> Found {
        let key = String::from_utf8_lossy(key);
        let names = || {
            self.fields.iter().enumerate().filter_map(|(index, field)| match field {
                Field::Name(name) => Some((index, name)),
                _ => None,
            })
        };
        let is_inner = |name: &str| name.match_indices('.').any(|(at, _)| alike(&name[..at], &key));
        let exact = names().find(|(_, name)| **name == key);
        let field = exact.or_else(|| {
            let similar = names().find(|(_, name)| alike(name, &key));
            similar.filter(|_| !self.others.iter().any(|other| *other == key))
        });
        Found {
            field: field.map(|(index, _)| index),
            exact: exact.is_some(),
            has_inner: names().any(|(_, name)| is_inner(name)),
        }
    }
}

/// The form in which `reviewText`, `Review Text` and `review/text` are one name.
pub fn plain_name(name: &str) -> String {
    let plain: String = letters(name).collect();
    if plain.is_empty() { name.trim().into() } else { plain }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase).filter(|char| char.is_alphanumeric())
}

/// Whether the plain names are equal. Most pairs differ in their first letters.
fn alike(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other)) && plain_name(one) == plain_name(other)
}
