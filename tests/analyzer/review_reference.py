"""The `review` preset as one regular expression, for a small alphabet and without HTML."""

import re
import unicodedata

ALPHABET = "adpxDI 18 .,!?'’_-/\\()[:;=<>3^\"\né\u0301न\u0947质ก😀\U0001f3fd\u200d\ufe0f。"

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
    | (?P<shout>[!?]+)
    | (?P<stop>[.\n。])
    """,
    re.VERBOSE,
)


def sentences(text):
    text = unicodedata.normalize("NFC", text.replace("\ufe0f", "").replace("’", "'").lower())
    found = [[]]
    for match in TOKEN.finditer(text):
        if not match["stop"]:
            found[-1].append(match[0])
        if match["stop"] or match["shout"]:
            found.append([])
    return [tokens for tokens in found if tokens]
