//! What scraping leaves in a review: HTML tags, entities, and line breaks written as `\n`.

use memchr::memchr3;

/// Looking no further than this for a tag's end keeps the time linear.
const LONGEST_TAG: usize = 2048;
const LONGEST_ENTITY: usize = 33;

/// Appends `text` to `out` with its markup resolved.
pub fn resolve(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr3(b'<', b'&', b'\\', text) {
        out.extend_from_slice(&text[..at]);
        text = &text[at..];
        let length = match text[0] {
            b'<' => tag(text, out),
            b'&' => entity(text, out),
            _ => escape(text, out),
        };
        if length.is_none() {
            out.push(text[0]);
        }
        text = &text[length.unwrap_or(1)..];
    }
    out.extend_from_slice(text);
}

/// Only HTML's own elements count, with attributes that have values, so that `<sigh>` and
/// `a <b and c> d` keep their words.
fn tag(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let start = 1 + usize::from(text.get(1) == Some(&b'/'));
    let mut name = [0; 10];
    let letters = text[start..].iter().take(name.len()).take_while(|b| b.is_ascii_alphanumeric());
    let length = name.iter_mut().zip(letters).map(|(to, b)| *to = b.to_ascii_lowercase()).count();
    let gap = match &name[..length] {
        b"br"
        | b"p"
        | b"div"
        | b"li"
        | b"ul"
        | b"ol"
        | b"dl"
        | b"dt"
        | b"dd"
        | b"hr"
        | b"pre"
        | b"blockquote"
        | b"table"
        | b"thead"
        | b"tbody"
        | b"tr"
        | b"td"
        | b"th"
        | b"html"
        | b"head"
        | b"title"
        | b"body"
        | b"center"
        | b"section"
        | b"article"
        | b"header"
        | b"footer"
        | [b'h', b'1'..=b'6'] => b'\n',
        b"a" | b"b" | b"i" | b"u" | b"s" | b"q" | b"em" | b"strong" | b"span" | b"font"
        | b"img" | b"sub" | b"sup" | b"small" | b"big" | b"code" | b"tt" | b"strike" | b"del"
        | b"ins" | b"mark" | b"cite" | b"abbr" | b"wbr" | b"input" | b"label" | b"button"
        | b"video" | b"iframe" | b"meta" | b"link" => b' ',
        _ => return None,
    };
    let rest = &text[start + length..text.len().min(LONGEST_TAG)];
    // 0xFF is the break between two fields.
    let end = memchr3(b'>', b'<', 0xFF, rest).filter(|&end| rest[end] == b'>')?;
    let attributes = &rest[..end];
    let is_tag = attributes.iter().all(|&byte| byte.is_ascii_whitespace() || byte == b'/')
        || attributes[0].is_ascii_whitespace() && attributes.contains(&b'=');
    is_tag.then(|| {
        out.push(gap);
        start + length + end + 1
    })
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
