"""A result as the state of a pickle, which names none of our private classes."""

from typing import Any

from .presentation import passages
from .result_types import (
    Background,
    Comparison,
    Contrast,
    Finding,
    OutcomeTrend,
    Quote,
    Theming,
    Trend,
)

State = dict[str, Any]


def state(contrast: Contrast) -> State:
    """Pickles are sent around, so the e-mail addresses in quotes are masked."""

    def row(finding: Finding) -> State:
        return finding._asdict() | {"quotes": [tuple(passages.masked(x)) for x in finding.quotes]}

    def own(theming: Theming) -> State:
        means = {field: trend._asdict() for field, trend in theming.outcome_trends.items()}
        return theming._asdict() | {
            "verdicts": [*map(row, theming.verdicts)],
            "outcome_trends": means,
        }

    comparison, findings, trends, background, report, theming = contrast
    boilerplate = tuple((passages.masked_text(x), n) for x, n in comparison.boilerplate)
    return {
        "comparison": comparison._replace(boilerplate=boilerplate)._asdict(),
        "findings": [*map(row, findings)],
        "trends": {field: trend._asdict() for field, trend in trends.items()},
        "background": background and background._asdict(),
        "report": report,
        "theming": theming and own(theming),
    }


def restored(state: State) -> Contrast:
    def row(saved: State) -> Finding:
        return Finding(**saved)._replace(quotes=tuple(Quote(*x) for x in saved["quotes"]))

    def own(saved: State) -> Theming:
        means = {field: OutcomeTrend(**trend) for field, trend in saved["outcome_trends"].items()}
        return Theming(**saved)._replace(
            verdicts=[*map(row, saved["verdicts"])], outcome_trends=means
        )

    background, theming = state["background"], state["theming"]
    return Contrast(
        Comparison(**state["comparison"]),
        [*map(row, state["findings"])],
        {field: Trend(**trend) for field, trend in state["trends"].items()},
        background and Background(**background),
        state["report"],
        theming and own(theming),
    )
