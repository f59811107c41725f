"""Files as survey tools, trackers and app stores export them."""

import re

import pandas as pd
import pytest

import sentisel_fast as sf

ANSWERS = [
    (
        f"The queue at desk {number} was {'long' if number % 2 else 'short'}",
        ["no", "yes"][number % 2],
    )
    for number in range(12)
]
QUESTIONS = ["Start Date", "Response ID", "Was it slow?", "Why?\n" + "Tell us more.\n" * 200]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in ("startDate", "_recordId", "QID1", "QID2")]
HEADS = {
    "Qualtrics": [["StartDate", "ResponseId", "Q1", "Q2"], QUESTIONS, IMPORT_IDS],
    "Qualtrics, renamed": [["When", "Who", "Q1", "Q2"], QUESTIONS, IMPORT_IDS],
    "Qualtrics below a title": [
        ["Our survey", "", "", ""],
        ["StartDate", "ResponseId", "Q1", "Q2"],
        QUESTIONS,
        IMPORT_IDS,
    ],
    "Qualtrics without ids": [["StartDate", "ResponseId", "Q1", "Q2"], QUESTIONS],
    "SurveyMonkey": [
        ["Start Date", "Respondent ID", "Was it slow?", "Why?"],
        ["", "", "Response", "Open-Ended Response"],
    ],
}


def export(path, head):
    rows = [[f"2024-03-{n + 1:02}", f"R_{n}", y, x] for n, (x, y) in enumerate(ANSWERS)]
    frame, options = pd.DataFrame([*head, *rows]), {"header": False, "index": False}
    if path.suffix == ".xlsx":
        frame.to_excel(path, **options)
    elif path.suffix == ".tsv":
        frame.to_csv(path, sep="\t", encoding="utf-16", **options)
    else:
        frame.to_csv(path, **options)
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("tool", HEADS)
def test_rows_about_the_columns_are_not_reviews(tmp_path, tool, name):
    path = export(tmp_path / name, HEADS[tool])
    for options in {}, {"text": 3, "label": "Was it slow?"}:
        assert list(sf.read(path, **options)) == ANSWERS
    report = sf.count(sf.read(path)).report
    assert (report.read, report.title_rows) == (len(ANSWERS), len(HEADS[tool]) - 1)


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("tool", [tool for tool in HEADS if "title" not in tool])
def test_joined_exports_give_the_rows_of_each(tmp_path, tool, mark):
    path = export(tmp_path / "a.csv", HEADS[tool])
    first = mark + path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(first + first.replace(b",R_", b",S_"))
    for options in {}, {"text": 3, "label": "Was it slow?"}:
        assert list(sf.read(path, **options)) == 2 * ANSWERS


@pytest.mark.parametrize("tool", [tool for tool in HEADS if "title" not in tool])
def test_a_frame_with_such_rows_is_refused_with_a_remedy(tmp_path, tool):
    path, rows = export(tmp_path / "a.csv", HEADS[tool]), list(range(1, len(HEADS[tool])))
    (frame := pd.read_csv(path)).to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for source in frame, tmp_path / "a.parquet", tmp_path / "a.jsonl":
        with pytest.raises(ValueError, match=re.escape(f"skiprows={rows}")):
            list(sf.read(source, text=frame.columns[3], label=frame.columns[2]))
    assert list(sf.read(pd.read_csv(path, skiprows=rows), text=3, label=2)) == ANSWERS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt", "frame"])
def test_rows_with_nothing_like_a_label_have_none(tmp_path, name):
    texts = [text for text, _ in ANSWERS]
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    (tmp_path / "a.txt").write_text("\n".join(texts))
    corpus = sf.read(frame if name == "frame" else tmp_path / name)
    assert list(corpus) == [(text, None) for text in texts]
    with pytest.raises(ValueError, match=r"usual name for the label|no labels"):
        sf.count(corpus)


def test_unix_times_with_an_exponent_are_dates(read):
    corpus = read("a.csv", "text,label,posted\nold,1,1.2046e9\nnew,1,1.357E+09\n")
    with pytest.raises(ValueError, match="posted:year"):
        list(corpus.where("posted >= 2012"))
    for condition in "posted:year >= 2012", "posted:day = 2013-01-01", "posted > 1300000000":
        assert list(corpus.where(condition)) == [("new", 1)]


def test_a_trend_does_not_guess_the_order_of_day_and_month(read):
    def periods(days, field, **options):
        rows = [f"{x} no {n},{y},{days[n % 2]}\n" for n, (x, y) in enumerate(ANSWERS * 5)]
        corpus = read("a.csv", "text,label,date\n" + "".join(rows), **options)
        return list(sf.contrast(corpus, fields=[field]).contrast.trends[field].values)

    days = ["01/02/2008", "02/01/2008"]
    with pytest.raises(ValueError, match=r"date:day.*dayfirst"):
        periods(days, "date")
    assert periods(days, "date:day", dayfirst=True) == ["2008-01-02", "2008-02-01"]
    assert periods(["01/02/2008", "13/01/2008"], "date") == ["13/01/2008", "01/02/2008"]


def test_a_first_answer_is_not_taken_for_such_a_row(read):
    rows = "StartDate,text,label\n2024-01-01,Response,1\n2024-01-02,Start Date,0\n"
    assert list(read("a.csv", rows)) == [("Response", 1), ("Start Date", 0)]


def test_short_reviews_beside_a_developers_long_replies(read):
    rows = "".join(f"Nice,5,Thank you for using version {n} of our app\n" for n in range(9))
    corpus = read("a.csv", f"review_description,rating,developer_response\n{rows}")
    assert list(corpus) == [("Nice", 5)] * 9


def test_a_repeated_name_is_given_once_with_its_columns(read):
    contents = "Type,Comment,Comment,Comment\nBug,It broke,,Again\nTask,Do it,Done,\n"
    with pytest.raises(ValueError, match=r"be 'Comment' \(columns 1, 2, 3\)\. Pass its column"):
        list(read("a.csv", contents))
    assert next(iter(read("a.csv", contents, text=[1, 3], label=0))) == ("It broke\nAgain", "bug")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("day", [20080304, 20130101]),
        ("posted", [1204588800, 1357000000]),
        ("posted", [1204588800000.0, 1357000000000.0]),
        ("date", [39511, 41280]),
    ],
)
def test_a_year_is_not_compared_with_the_digits_of_dates(tmp_path, name, field, values):
    frame, path = pd.DataFrame({"text": ["old", "new"], "label": 1, field: values}), tmp_path / name
    if name == "a.jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path)
    for condition in ">= 2012", "= 2013", "< 2012":
        with pytest.raises(ValueError, match=f"{field}:year"):
            list(sf.read(path).where(f"{field} {condition}"))
    assert list(sf.read(path).where(f"{field}:year >= 2012")) == [("new", 1)]
    assert list(sf.read(path).where(f"{field} >= 2012-01-01")) == [("new", 1)]
    assert list(sf.read(path).where(f"{field} >= {values[1]}")) == [("new", 1)]
    assert len(list(sf.read(path).where(f"{field} >= 2012.0"))) == 2


@pytest.mark.parametrize(
    ("values", "operand"),
    [
        ([20080304, 20130101, 0], 2012),
        ([20080304, 20130101, 99999999], 2012),
        ([20080304, 20130101], 201201),
        ([1204600000, 1357000000], 201201),
        ([200803, 201301], 2012),
        ([20080304101500, 20130101101500], 2012),
        ([20080304101500, 20130101101500], 20120101),
    ],
)
def test_no_period_is_compared_with_digits_of_another_length(values, operand):
    corpus = sf.read(pd.DataFrame({"text": "a", "label": 1, "date": values}))
    with pytest.raises(ValueError, match="seems to hold dates"):
        list(corpus.where(f"date >= {operand}"))
    assert len(list(corpus.where(f"date = {values[1]}"))) == 1


@pytest.mark.parametrize("values", [[5, 20080304], [45000, 61000], [2011, 2012]])
def test_other_numbers_compare_with_one_that_could_be_a_year(values):
    corpus = sf.read(pd.DataFrame({"text": ["a", "b"], "label": 1, "votes": values}))
    assert len(list(corpus.where("votes >= 2012"))) == sum(x >= 2012 for x in values)


def survey(score, other="Store"):
    rows = [f"{'AB'[n % 2]},{n % 11},I waited at desk {n} for long" for n in range(40)]
    return "\n".join([f'{other},"{score}",Tell us why', *rows])


@pytest.mark.parametrize(
    "names", [("Q1", "Q1_NPS_GROUP"), ("NPS",), ("From 0-10, how likely are you to recommend us?",)]
)
def test_a_surveys_score_is_its_label_and_its_outcome(read, names):
    moods = read("a.csv", survey(*names)).relabel({"low": "0..6", "high": "7.."})
    assert sf.count(moods).n_docs.tolist() == [12, 28]
    assert "impact" in sf.themes(moods, codebook={"first": ["desk 1"]}).table


def test_an_error_shows_what_the_likely_labels_hold_and_its_names_can_be_passed(read):
    contents = survey("Of the visits in the last year, in how many did you wait?")
    with pytest.raises(ValueError, match=r"'Store' has 'A', 'B'; '.*' has '0', '1', '2'") as error:
        sf.count(read("a.csv", contents))
    (shown,) = set(re.findall(r"Of the[^']*", str(error.value)))
    assert sf.count(read("a.csv", contents, label=shown)).classes.tolist() == [*range(11)]
