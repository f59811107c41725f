"""A result as the state of a pickle, which names none of our private classes."""

from typing import Any

from .presentation import passages
from .result_types import Background, Comparison, Contrast, Finding, Quote, Theming, Trend

State = dict[str, Any]


def state(contrast: Contrast) -> State:
    """Pickles are sent around, so the e-mail addresses in quotes are masked."""

    def row(finding: Finding) -> State:
        return finding._asdict() | {"quotes": [tuple(passages.masked(x)) for x in finding.quotes]}

    comparison, findings, trends, background, report, theming = contrast
    boilerplate = tuple((passages.masked_text(x), n) for x, n in comparison.boilerplate)
    return {
        "comparison": comparison._replace(boilerplate=boilerplate)._asdict(),
        "findings": [*map(row, findings)],
        "trends": {field: trend._asdict() for field, trend in trends.items()},
        "background": background and background._asdict(),
        "report": report,
        "theming": theming and theming._asdict() | {"verdicts": [*map(row, theming.verdicts)]},
    }


def restored(state: State) -> Contrast:
    def row(saved: State) -> Finding:
        return Finding(**saved)._replace(quotes=tuple(Quote(*x) for x in saved["quotes"]))

    background, theming = state["background"], state["theming"]
    return Contrast(
        Comparison(**state["comparison"]),
        [*map(row, state["findings"])],
        {field: Trend(**trend) for field, trend in state["trends"].items()},
        background and Background(**background),
        state["report"],
        theming and Theming(**theming | {"verdicts": [*map(row, theming["verdicts"])]}),
    )
