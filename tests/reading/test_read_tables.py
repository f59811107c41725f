"""Tables whose header, or whose being a table at all, has to be told from the rows."""

import pytest

import sentisel_fast as sf
from sentisel_fast.corpus import file_set

TURKISH = [("çok iyi", "olumlu"), ("kötü", "olumsuz"), ("harika", "olumlu"), ("bozuk", "olumsuz")]
ROWS = "".join(f"{text},{label}\n" for text, label in TURKISH)


def to_predict(corpus):
    reading = file_set(corpus).open(labelled=False, every_row=True)
    texts = [text for chunk in reading.chunks() for text in chunk.texts()]
    reading.finish()
    return texts


@pytest.mark.parametrize("options", [{}, {"text": 0}, {"label": 1}, {"text": "0", "label": "1"}])
@pytest.mark.parametrize(
    "first",
    ["Yorum,Durum", "Ürün hakkında ne düşünüyorsunuz?,Durum", "Bize bir şey daha yazın,Durum"],
)
def test_an_unknown_header_above_words_is_for_the_user_to_settle(read, first, options):
    contents = f"{first}\n{ROWS}"
    for use in list, to_predict:
        with pytest.raises(ValueError, match=r"header=True \(--header\).*--no-header"):
            use(read("a.csv", contents, **options))
    assert list(read("a.csv", contents, header=True, **options)) == TURKISH
    as_row = (first.split(",")[0], "durum")
    assert list(read("a.csv", contents, header=False, **options)) == [as_row, *TURKISH]


@pytest.mark.parametrize(
    ("contents", "label"),
    [
        (f"Güzel,olumlu\n{ROWS}", "olumlu"),
        (f"Güzel,karışık\n{ROWS * 99}Eh,karışık\n", "karışık"),
        (f"Güzel!,karışık\n{ROWS}", "karışık"),
        ("Güzel ama biraz pahalı bence,mixed\niyi,pos\nkötü,neg\n", "mixed"),
    ],
    ids=range(4),
)
def test_a_first_row_like_the_others_is_a_row(read, contents, label):
    assert next(iter(read("a.csv", contents, text=0, label=1)))[1] == label


@pytest.mark.parametrize(
    "contents",
    [
        ",Yorum,Durum\n0,a,x\n1,b,y\n2,c,x\n",
        "No,Yorum,Durum\n7,a,x\n8,b,y\n9,c,x\n",
        ",0,1\n5,a,x\n3,b,y\n4,c,x\n",
    ],
)
def test_a_column_of_numbers_shows_the_header(read, contents):
    assert list(read("a.csv", contents, text=1, label=2)) == [("a", "x"), ("b", "y"), ("c", "x")]


@pytest.mark.parametrize(
    ("contents", "options"),
    [
        ("yorum\niyi\nkötü\nhoş\n", {}),
        ("yorum\niyi\nkötü\nhoş\n", {"text": 0}),
        ("0\niyi\nkötü\nhoş\n", {}),
        (",yorum\n7,iyi\n2,kötü\n4,hoş\n", {}),
    ],
)
def test_an_unknown_header_is_not_predicted(read, contents, options):
    with pytest.raises(ValueError, match="header=True"):
        to_predict(read("a.csv", contents, **options))
    assert to_predict(read("a.csv", contents, header=True, **options)) == ["iyi", "kötü", "hoş"]


def test_usual_names_can_be_a_row(read):
    corpus = read("a.csv", "review,score\nfine,good\n", text=0, label=1, header=False)
    assert list(corpus) == [("review", "score"), ("fine", "good")]


def test_an_index_is_not_taken_for_the_label(read):
    corpus = read("a.csv", "".join(f"{n},review {n}\n" for n in range(30)))
    with pytest.raises(ValueError, match="which columns"):
        sf.count(corpus)
    assert {label for _, label in corpus} == {None}
    assert to_predict(corpus) == [f"review {n}" for n in range(30)]


def test_empty_columns_do_not_count(read):
    assert list(read("a.csv", ",fine,1\n,poor,0\n")) == [("fine", 1), ("poor", 0)]


@pytest.mark.parametrize(
    "lines",
    [
        ["Good lamp, thanks", "Broke soon, thanks", "Fine, thanks"],
        [f"Order {n} came; thanks" for n in range(200)],
        ["Well, it broke", "Well, it is fine", "Well, I like it"],
        ["Fine, thanks", "Poor, sadly", "Good, thanks", "Bad, sadly", "Good, thanks", "So-so"],
        ["Nice, comment", "Bad, really"],
    ],
    ids=range(5),
)
def test_prose_is_not_taken_for_a_table(read, lines):
    assert to_predict(read("a.txt", "\n".join(lines))) == lines


def test_prose_that_could_be_a_table_needs_a_format(read):
    contents = ROWS.replace(",", ", ")
    with pytest.raises(ValueError, match=r'format="csv".*format="lines"'):
        to_predict(read("a.txt", contents))
    assert list(read("a.txt", contents, format="csv", header=False)) == TURKISH
    assert list(read("a.txt", ROWS, header=False)) == TURKISH
    assert list(read("a.txt", "Good lamp, 4\nBroke, 1\n")) == [("Good lamp", 4), ("Broke", 1)]


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ("id,text\n1,a\n,\n3,b\n", ["a", "", "b"]),
        ('id,text,x\r\n,,\r\n1,a,\r\n"","",""\r\n,\r\n3,b,\r\n,,\r\n', ["", "a", "", "", "b", ""]),
        ("id\ttext\n1\ta\n\t\n3\tb\n", ["a", "", "b"]),
        ("a,1\n,\nb,0\n", ["a", "", "b"]),
        ("id,text\n\n1,a\n \n3,b\n\n", ["a", "b"]),
        ("text\n\na\n \nb\n\n\n", ["", "a", "", "b"]),
        ('text\na\n""\n', ["a", ""]),
        ("text\n" + "\n" * 99_999 + "a", [""] * 99_999 + ["a"]),
        ("comment\na\ncomment\nb\n", ["a", "comment", "b"]),
        (
            'text\nFine, thanks\n"A ""gem"", really"\nBad\n',
            ["Fine, thanks", 'A "gem", really', "Bad"],
        ),
    ],
    ids=range(10),
)
def test_each_row_of_a_table_is_predicted(read, contents, expected):
    assert to_predict(read("a.csv", contents)) == expected


def test_one_column_keeps_the_quoting_of_its_format(read):
    assert to_predict(read("a.tsv", 'text\n"Dull\nFine, thanks\n')) == ['"Dull', "Fine, thanks"]


@pytest.mark.parametrize(
    "texts",
    [["Lovely room, great staff"], ["Nice, clean", "Cold, dark", "Ok, fine"], ["A, thanks"] * 4],
)
def test_one_column_may_have_a_comma_in_every_row(read, texts):
    assert to_predict(read("a.csv", "review\n" + "\n".join(texts) + "\n")) == texts


def test_a_title_does_not_make_a_table_one_column(read):
    with pytest.raises(ValueError, match="line 2: 2 fields"):
        to_predict(read("a.csv", f"Reviews\nYorum,Durum\n{ROWS}"))
