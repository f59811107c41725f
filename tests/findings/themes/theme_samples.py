"""Seeded, model-written reviews of an imaginary bicycle hire, whose themes are known."""

import codecs

import numpy as np
from scipy.optimize import linear_sum_assignment

# Each cause's wordings, and the words that share their sentences.
CAUSES = {
    "brakes": ("squealed screeched dragged", "brakes lever pads downhill stopping cable"),
    "seat": ("wobbly lumpy cracked", "saddle seat cushion post padding clamp"),
    "bill": ("overcharged surcharge overbilled", "invoice card deposit euros bank receipt"),
    "queue": ("queued lingered dawdled", "counter line hour desk clerk crowd"),
}
# By whether a text is unhappy: those that open it, which are listed, and those that close it.
VERDICTS = {
    True: ("terrible awful horrible dreadful", "shun boycott"),
    False: ("great excellent superb wonderful", "rebook endorse"),
}
VERDICT_CONTEXT = "rental outfit trip holiday business firm".split()
NEUTRAL = [
    topic.split()
    for topic in (
        "river bridge canal boats harbour locks",
        "lunch cafe sandwich coffee picnic cake",
        "map route signs path trail junction",
        "sun rain wind clouds weather breeze",
        "museum castle church tower square market",
        "children friends family cousin group parents",
    )
]


def sentence(rng, word, context):
    words = [*rng.choice(context, 3 if word else 4, replace=False), *[word] * bool(word)]
    return " ".join(rng.permutation(words)) + "."


def cause(rng, name):
    wordings, context = map(str.split, CAUSES[name])
    return sentence(rng, rng.choice(wordings), context)


def reviews(n=1500, seed=0, causes_first=False):
    """Texts, their classes, and a column for each cause that says whether a text has it."""
    rng = np.random.default_rng(seed)
    is_unhappy = rng.random(n) < 0.4
    has = rng.random((n, len(CAUSES))) < np.where(is_unhappy, 0.2, 0.02)[:, None]
    texts = []
    for unhappy, own in zip(is_unhappy, has, strict=True):
        causes = [cause(rng, name) for name, is_own in zip(CAUSES, own, strict=True) if is_own]
        other = [sentence(rng, "", NEUTRAL[at]) for at in rng.integers(6, size=5 - len(causes))]
        middle = [*causes, *other] if causes_first else rng.permutation([*causes, *other])
        openings, closings = VERDICTS[bool(unhappy)]
        first = sentence(rng, rng.choice(openings.split()), VERDICT_CONTEXT)
        last = sentence(rng, rng.choice(closings.split()), [*VERDICT_CONTEXT[:5], "future"])
        texts.append(" ".join([*middle, last] if causes_first else [first, *middle, last]))
    return texts, np.where(is_unhappy, "unhappy", "happy"), dict(zip(CAUSES, has.T, strict=True))


def in_an_unknown_language(texts):
    return [codecs.encode(text, "rot13") for text in texts]


def best_f1(tags, truth):
    """The F1 of each pair, when the columns of two tables of booleans are matched one to one."""
    tags, truth = np.asarray(tags, float), np.asarray(truth, float)
    f1 = 2 * tags.T @ truth / np.maximum(tags.sum(axis=0)[:, None] + truth.sum(axis=0), 1)
    return f1[linear_sum_assignment(-f1)]
