//! `CountVectorizer`'s tokens: `str.lower`, then runs of two or more of Python's `\w`.

use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

use super::chars::{CharTable, is_letter_or_number};
use super::{Item, Settings, normalize};

#[derive(Clone, Copy)]
struct Traits {
    /// Python's Unicode has it. Ours is newer, and must not find letters where Python finds none.
    known: bool,
    word: bool,
    has_lower: bool,
}

pub struct Rules {
    /// The characters of Python's Unicode version; `None` if it is as new as ours.
    known: Option<Vec<ClassUnicodeRange>>,
    traits: CharTable<Traits>,
}

impl Rules {
    pub fn new(unicode: &str) -> Self {
        let age = regex_syntax::parse(&format!(r"\p{{Age={unicode}}}"));
        let known = age.ok().and_then(|age| match age.kind() {
            HirKind::Class(Class::Unicode(class)) => Some(class.ranges().to_vec()),
            _ => None,
        });
        Self { known, traits: CharTable::new() }
    }

    #[inline]
    fn traits(&self, char: char) -> Traits {
        self.traits.get(char, |char| {
            let known = self.known.as_ref().is_none_or(|ranges| {
                let range = ranges.get(ranges.partition_point(|range| range.end() < char));
                range.is_some_and(|range| range.start() <= char)
            });
            let word = known && (char == '_' || is_letter_or_number(char));
            let has_lower = known && !char.to_lowercase().eq([char]);
            Traits { known, word, has_lower }
        })
    }

    /// `str.lower`, which needs the whole text only for Σ: it is ς at the end of a word.
    pub fn lowercase(&self, text: &str) -> String {
        text.replace(|char| !self.traits(char).known, "\u{FFFD}").to_lowercase()
    }

    pub fn split(
        &self,
        piece: &str,
        settings: &Settings,
        buffer: &mut String,
        emit: &mut impl FnMut(Item),
    ) {
        let mut text = piece;
        // Nearly every piece is one word as it stands, which one pass can tell.
        let as_it_stands = |length: usize, char| {
            let traits = self.traits(char);
            (traits.word & !traits.has_lower).then_some(length + 1)
        };
        if !settings.squeeze && piece.chars().try_fold(0, as_it_stands) > Some(1) {
            return emit(Item::Word(piece));
        }
        let lower = settings.lowercase && piece.chars().any(|char| self.traits(char).has_lower);
        if lower || settings.squeeze {
            *buffer = if lower { self.lowercase(piece) } else { piece.to_owned() };
            if settings.squeeze {
                normalize::squeeze(buffer);
            }
            text = buffer;
        }
        for word in text.split(|char| !self.traits(char).word) {
            if word.chars().nth(1).is_some() {
                emit(Item::Word(word));
            }
        }
    }
}
