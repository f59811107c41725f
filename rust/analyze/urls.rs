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
    // Every certain link has one of these, and nearly no other word has.
    let marks = memchr::memchr3_iter(b'/', b'@', b'.', text);
    let signs = marks.filter(|&at| {
        text[at] != b'.' || text[at.saturating_sub(3)..at].eq_ignore_ascii_case(b"www")
    });
    let (mut copied, mut end) = (0, 0);
    for sign in signs {
        if sign < end {
            continue;
        }
        // Only ASCII, or a URL would swallow the Chinese sentence or the emoji that follows it.
        let is_inside = |byte: &&u8| byte.is_ascii_graphic();
        let start = sign - text[..sign].iter().rev().take_while(is_inside).count();
        end = sign + text[sign..].iter().take_while(is_inside).count();
        let word = str::from_utf8(&text[start..end]).ok().filter(|word| word.len() <= LONGEST_URL);
        for link in finder.links(word.unwrap_or_default()).filter(is_certain) {
            out.extend_from_slice(&text[copied..start + link.start()]);
            let written = out.len();
            out.extend_from_slice(match (urls, link.kind()) {
                (Treatment::Label, LinkKind::Email) => &[b' ', EMAIL, b' '],
                (Treatment::Label, _) => &[b' ', URL, b' '],
                _ => b" ",
            });
            copied = start + link.end();
            edits.replace(start + link.start()..copied, written..out.len());
        }
    }
    out.extend_from_slice(&text[copied..]);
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
