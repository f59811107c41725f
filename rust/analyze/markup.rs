//! Resolves what scraping leaves in a review: HTML tags, comments, scripts, entities, and line
//! breaks written as `\n`.

use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::{memchr2_iter, memchr3};

use super::edits::EditLog;

/// Looking no further than this for a tag's end keeps the time linear.
const LONGEST_TAG: usize = 2048;
const LONGEST_ENTITY: usize = 33;

/// The byte of `FIELD_BREAK`. No markup reaches from one field into the next.
const FIELD_END: u8 = 0xFF;

/// Elements that start a new line, and so end a sentence.
const BLOCK_ELEMENTS: &str = "address article aside blockquote body br caption center dd details \
    dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 \
    head header hgroup hr html legend li main menu nav noframes noscript o:p ol optgroup option p \
    pre search section summary table tbody td tfoot th thead title tr ul";
const INLINE_ELEMENTS: &str = "a abbr acronym applet area audio b base basefont bdi bdo big blink \
    button canvas circle cite code col colgroup data datalist del dfn em embed font i iframe img \
    input ins kbd label link map mark marquee math meta meter nobr object output param path \
    picture progress q rect rp rt ruby s samp script select slot small source span strike strong \
    style sub sup svg template textarea time track tt u var video wbr";
/// Attributes that are usually written without a value.
const BARE_ATTRIBUTES: &str = "allowfullscreen async autofocus autoplay checked controls defer \
    disabled hidden loop multiple muted noshade novalidate nowrap open readonly required selected";

/// The opening and closing marks of the text that a browser hides, such as comments.
const HIDDEN: [(&[u8], &[u8]); 5] = [
    (b"<!--", b"-->"),
    (b"<script", b"</script>"),
    (b"<style", b"</style>"),
    (b"<!doctype", b">"),
    (b"<?xml", b">"),
];

/// Appends `text` to `out` with its markup resolved.
pub fn resolve(mut text: &[u8], out: &mut Vec<u8>, edits: &mut impl EditLog) {
    edits.start_step();
    let total = text.len();
    let mut unsearched = [usize::MAX; HIDDEN.len()];
    while let Some(at) = memchr3(b'<', b'&', b'\\', text) {
        out.extend_from_slice(&text[..at]);
        text = &text[at..];
        let (read, written) = (total - text.len(), out.len());
        let length = match text[0] {
            // Nearly every tag in a review is this one.
            b'<' if text.starts_with(b"<br />") => {
                out.push(b'\n');
                Some(6)
            }
            b'<' => hidden(text, &mut unsearched, out).or_else(|| tag(text, out)),
            b'&' => entity(text, out),
            _ => escape(text, out),
        };
        match length {
            Some(length) => edits.replace(read..read + length, written..out.len()),
            None => out.push(text[0]),
        }
        text = &text[length.unwrap_or(1)..];
    }
    out.extend_from_slice(text);
}

/// The length of the hidden stretch that `text` starts with. One that never ends keeps its words.
///
/// `unsearched` has, for each kind, how many bytes were left where a search for its end gave up.
/// Not searching the same bytes again keeps the time linear.
fn hidden(text: &[u8], unsearched: &mut [usize], out: &mut Vec<u8>) -> Option<usize> {
    let kind = HIDDEN.iter().position(|(start, _)| {
        text.get(..start.len()).is_some_and(|first| first.eq_ignore_ascii_case(start))
    })?;
    let (start, end) = HIDDEN[kind];
    let is_longer_name = start != b"<!--" && text.get(start.len())?.is_ascii_alphanumeric();
    if is_longer_name || text.len() > unsearched[kind] {
        return None;
    }
    unsearched[kind] = 0;
    for at in memchr2_iter(b'>', FIELD_END, text) {
        if text[at] == FIELD_END {
            unsearched[kind] = text.len() - at;
            break;
        }
        if text[(at + 1).saturating_sub(end.len())..=at].eq_ignore_ascii_case(end) {
            unsearched[kind] = usize::MAX;
            out.push(b' ');
            return Some(at + 1);
        }
    }
    None
}

/// Only HTML's own elements count, with attributes that look real, so that `<sigh>` and
/// `a <b and c> d` keep their words.
fn tag(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    static GAPS: LazyLock<HashMap<&[u8], u8>> = LazyLock::new(|| {
        let with = |names: &'static str, gap| names.split(' ').map(move |n| (n.as_bytes(), gap));
        with(BLOCK_ELEMENTS, b'\n').chain(with(INLINE_ELEMENTS, b' ')).collect()
    });
    let start = 1 + usize::from(text.get(1) == Some(&b'/'));
    let mut name = [0; 11];
    let letters = text[start..].iter().take_while(|&&b| b.is_ascii_alphanumeric() || b == b':');
    let length = name.iter_mut().zip(letters).map(|(to, b)| *to = b.to_ascii_lowercase()).count();
    let gap = *GAPS.get(&name[..length])?;
    let rest = &text[start + length..text.len().min(LONGEST_TAG)];
    let end = memchr3(b'>', b'<', FIELD_END, rest).filter(|&end| rest[end] == b'>')?;
    are_attributes(&rest[..end]).then(|| {
        out.push(gap);
        start + length + end + 1
    })
}

fn are_attributes(text: &[u8]) -> bool {
    let is_bare = |word: &[u8]| {
        word.is_empty()
            || BARE_ATTRIBUTES.split(' ').any(|n| word.eq_ignore_ascii_case(n.as_bytes()))
    };
    text.first().is_some_and(u8::is_ascii_whitespace) && text.contains(&b'=')
        || text.split(|&byte| byte.is_ascii_whitespace() || byte == b'/').all(is_bare)
}

fn entity(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    // Text that was escaped twice, as in "&amp;quot;", means the inner entity.
    let inner = text.strip_prefix(b"&amp;").and_then(|rest| named_entity(rest, out));
    inner.map(|length| length + 5).or_else(|| Some(named_entity(&text[1..], out)? + 1))
}

/// Resolves the `name;` that `text` starts with.
fn named_entity(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
    let length = text.iter().take(LONGEST_ENTITY).take_while(is_name).count();
    if text.get(length) != Some(&b';') {
        return None;
    }
    let mut buffer = [b'&'; LONGEST_ENTITY + 2];
    buffer[1..length + 2].copy_from_slice(&text[..=length]);
    let entity = &buffer[..length + 2];
    // As in an attribute, so that "&notice;" is not read as "&not" and "ice;".
    let resolved = htmlize::unescape_bytes_in(entity, htmlize::Context::Attribute);
    (resolved != entity).then(|| {
        out.extend_from_slice(&resolved);
        length + 1
    })
}

fn escape(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    // A backslash also stands for a slash, as in "delivery\returns", so \r counts only before \n.
    let escapes: [&[u8]; 2] = [b"\\n", b"\\r\\n"];
    let length = escapes.iter().find(|escape| text.starts_with(escape))?.len();
    out.push(b'\n');
    Some(length)
}
