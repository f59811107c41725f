"""Dates that fit no usual format."""

import pandas as pd
import pytest

import sentisel_fast as sf


def corpus(dates, **options):
    return sf.read(pd.DataFrame({"text": "Fine", "date": dates}), **options)


def periods(dates, period="day", **options):
    return [label for _, label in corpus(dates, label=f"date:{period}", **options)]


@pytest.mark.parametrize(
    "written",
    [
        "07/Jan/24 9:11 AM",
        "7JAN2024",
        "Jan. 7, 2024",
        "January 7th, 2024 at 9:29 AM",
        "the 7th of January 2024",
        "Reviewed in Canada on January 7, 2024",
        "Reviewed in India 🇮🇳 on 7 January 2024",
        "Rezension aus Deutschland vom 7. Januar 2024",
        "Commenté en France le 7 janvier 2024",
        "Revisado en España el 7 de enero de 2024",
        "2024年1月7日に日本でレビュー済み",
        "2024년 1월 7일",
        "2024. január 7.",
        "7 Ocak 2024",
        "7 января 2024 г.",
        "7 stycznia 2024",
        "7 يناير 2024",
        "7 जनवरी 2024",
        "mar. 7 janv. 2024",
        "Sun Jan 07 22:19:45 PDT 2024",
        "Sun Jan 07 2024 23:29:00 GMT-0800 (Pacific Standard Time)",
        "9:29\u202fPM · Jan 7, 2024",
    ],
)
def test_a_date_is_read_however_it_is_spelt(written):
    assert periods([written] * 2) == ["2024-01-07"] * 2


def test_accents_abbreviations_and_a_month_alone():
    dates = ["Sept 14, 2023", "6 décembre 2024", "1ER AOÛT 2020", "marzo de 2021"]
    assert periods(dates, "month") == ["2023-09", "2024-12", "2020-08", "2021-03"]


@pytest.mark.parametrize(
    "written",
    [
        "Sept 14",
        "March",
        "yesterday",
        "3 days ago",
        "14th, 2023",
        "31 février 2024",
        "May 4 to June 5, 2023",
        "4 Smarch 2023",
        "Room 4, floor 2, since 2023",
        "Sept 14, 2023 at 25:00",
    ],
)
def test_no_part_of_a_date_is_made_up(written):
    with pytest.raises(ValueError, match="is not a date"):
        periods([written])


def test_day_and_month_in_numbers_are_never_guessed():
    dates = ["Posted on 03/04/2008 at 9:00", "Posted on 13/04/2008 at 9:00"]
    with pytest.raises(ValueError, match="day-first or month-first"):
        periods(dates[:1])
    assert periods(dates[:1], dayfirst=False) == ["2008-03-04"]
    assert periods(dates) == ["2008-04-03", "2008-04-13"]


def test_conditions_compare_such_dates_with_their_times():
    dates = ["04/Jan/24 9:11 AM", "04/Jan/24 9:11 PM", "08/Feb/24 9:15 AM"]
    for condition, rows in {
        "> 2024-01-04 12:00": 2,
        "= 2024-01": 2,
        ">= 5 février 2024": 1,
    }.items():
        assert len(corpus(dates, label="date").where(f"date {condition}").head()) == rows


def test_a_value_that_mentions_a_date_equals_only_itself():
    names = ["launch 4 may 2020", "recall 4 may 2020"]
    assert list(corpus(names, label="date").where(f"date = {names[0]}")) == [("Fine", names[0])]
