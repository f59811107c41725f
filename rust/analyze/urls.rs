//! Finds URLs and e-mail addresses, and removes each or leaves a marker in its place.

use linkify::{Link, LinkFinder, LinkKind};

use super::Treatment;
use super::edits::EditLog;

/// Bytes that UTF-8 never uses, so no text can be taken for them.
const URL: u8 = 0xFD;
const EMAIL: u8 = 0xFC;

/// In bytes. The finder can take quadratic time on one word, so it sees no longer one.
const LONGEST_URL: usize = 2048;

/// Without a scheme or `www.`, only a path under one of these tells a URL from "good.and/or".
const COMMON_DOMAINS: [&str; 10] =
    [".com", ".org", ".net", ".edu", ".gov", ".io", ".co", ".ly", ".be", ".gl"];

/// The token for a piece that is one of the markers.
pub fn label(piece: &[u8]) -> Option<&'static str> {
    match piece {
        [URL] => Some("URL"),
        [EMAIL] => Some("EMAIL"),
        _ => None,
    }
}

/// Appends `text` to `out`, with its URLs and addresses replaced.
pub fn replace(text: &[u8], urls: Treatment, out: &mut Vec<u8>, edits: &mut impl EditLog) {
    edits.start_step();
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    // Only ASCII, or a URL would swallow the Chinese sentence or the emoji that follows it.
    let ends_word = |char: char| !char.is_ascii_graphic();
    for chunk in text.utf8_chunks() {
        for stretch in chunk.valid().split_inclusive(ends_word) {
            let word = stretch.trim_end_matches(ends_word);
            let word = if word.len() <= LONGEST_URL { word } else { "" };
            let mut copied = 0;
            for link in finder.links(word).filter(is_certain) {
                out.extend_from_slice(&stretch.as_bytes()[copied..link.start()]);
                let (read, written) = (word.as_ptr().addr() - text.as_ptr().addr(), out.len());
                out.extend_from_slice(match (urls, link.kind()) {
                    (Treatment::Label, LinkKind::Email) => &[b' ', EMAIL, b' '],
                    (Treatment::Label, _) => &[b' ', URL, b' '],
                    _ => b" ",
                });
                edits.replace(read + link.start()..read + link.end(), written..out.len());
                copied = link.end();
            }
            out.extend_from_slice(&stretch.as_bytes()[copied..]);
        }
        out.extend_from_slice(chunk.invalid());
    }
}

/// A bare `a.bc` is more often two sentences with no space between them, or a brand.
fn is_certain(link: &Link) -> bool {
    let text = link.as_str().to_ascii_lowercase();
    let has_common_domain = |host: &str| COMMON_DOMAINS.iter().any(|end| host.ends_with(end));
    *link.kind() == LinkKind::Email
        || text.starts_with("www.")
        || text.contains("://")
        || text.split_once('/').is_some_and(|(host, _)| has_common_domain(host))
}
