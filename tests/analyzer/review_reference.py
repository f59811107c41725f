"""The `review` preset as one regular expression, for a small alphabet and without HTML."""

import re
import unicodedata

ALPHABET = "adpxDI 18 .,!?'’_-/\\(())[:;=<>3^\"\né\u0301न\u0947质ก😀\U0001f3fd\u200d\ufe0f。"

LETTER = "[a-z0-9\u00e0-\u024f\u1e00-\u1effन]"
MARK = "[\u0301\u0947]"
FREE = "(?![a-z0-9])"
EYES = "'?-?"
EMOJI = "(?:😀\U0001f3fd?)"
TOKEN = re.compile(
    rf"""
      (?:😀|\U0001f3fd)\U0001f3fd?(?:\u200d{EMOJI})*
    | {LETTER}(?:{LETTER}|{MARK}|['_\u200d](?={LETTER})|(?<=[0-9])[.,/](?=[0-9]))*
    | [质ก]{MARK}*
    | [:;=]{EYES}(?:\)+|\(++{FREE})
    | (?::|(?<![a-z0-9])[;=]){EYES}(?:\[++|d++|p++|/(?!/)|\\(?!\\)){FREE}
    | (?:(?<![a-z0-9])(?:</?3|-_-|>_<)|\^[-_]?\^){FREE}
    | \){{2,}} | \({{2,}}
    | (?P<shout>[!?]+)
    | (?P<stop>[.\n。])
    """,
    re.VERBOSE,
)


def without_pairs(text):
    """Blanks the brackets that match. A face's mouth opens nothing, and is itself kept."""
    if not re.search(r"\(\(|\)\)", text):
        return text
    faces = re.finditer(rf"[:;=]{EYES}(?:\)+|\(++{FREE})", text, re.IGNORECASE | re.ASCII)
    mouths = {at for face in faces for at in range(*face.span())}
    chars, unclosed = list(text), []
    for at, char in enumerate(text):
        if char == "(" and at not in mouths:
            unclosed.append(at)
        elif char == ")" and unclosed:
            chars[unclosed.pop()], chars[at] = " ", ")" if at in mouths else " "
    return "".join(chars)


def sentences(text):
    text = without_pairs(text)
    text = unicodedata.normalize("NFC", text.replace("\ufe0f", "").replace("’", "'").lower())
    found = [[]]
    for match in TOKEN.finditer(text):
        if not match["stop"]:
            found[-1].append(match[0])
        if match["stop"] or match["shout"]:
            found.append([])
    return [tokens for tokens in found if tokens]
