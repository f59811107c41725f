"""Other ways to get each class's DF and TF of scikit-learn's tokens, and to run a grid.

Each takes a list of texts and a list of labels. Of the forms of each query that were tried, these
are the fastest. ``totals`` reduces any of their counts to figures that must agree.
"""

import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

# Python's \w, in the words of the two other regex engines.
WORD = r"[\p{L}\p{N}_]{2,}"
NOT_WORD = r"[^\p{L}\p{N}_ ]+"
GRID_METHODS = ["ig", "chi2", "saig", "qer", "dfd", "ocfs"]
GRID_SIZES = list(range(500, 3001, 500))


def our_counts(texts, labels, n, **options):
    import sentisel_fast as sf

    return sf.count(texts, labels, ngram_range=(1, n), **{"analyzer": "sklearn"} | options)


def ours(texts, labels, n, **options):
    counts = our_counts(texts, labels, n, **options)
    return counts.df, counts.tf


def our_top(texts, labels, n, per_class=False, **options):
    return our_counts(texts, labels, n, **options).top(per_class=per_class)


def with_classes_dealt(count, classes, texts, _labels):
    return count(texts, np.arange(len(texts)) % classes)


def pure_python(texts, labels, n):
    find = re.compile(r"\w\w+").findall
    df, tf = defaultdict(Counter), defaultdict(Counter)
    for text, label in zip(texts, labels, strict=True):
        terms = find(text.lower())
        if n == 2:
            terms += list(map(" ".join, pairwise(terms)))
        tf[label].update(terms)
        df[label].update(set(terms))
    return tuple(
        np.concatenate([np.fromiter(counter.values(), np.int64) for counter in counts.values()])
        for counts in (df, tf)
    )


def count_vectorizer(texts, labels, n, **options):
    from scipy import sparse
    from sklearn.feature_extraction.text import CountVectorizer

    matrix = CountVectorizer(ngram_range=(1, n), **options).fit_transform(texts)
    _, classes = np.unique(labels, return_inverse=True)
    members = sparse.csr_array((np.ones_like(classes), (classes, np.arange(len(classes)))))
    tf = (members @ matrix).toarray()
    matrix.data[:] = 1
    return (members @ matrix).toarray(), tf


def polars(texts, labels, n):
    import polars as pl

    return polars_counts(pl.LazyFrame({"text": texts, "label": labels}), n)


def polars_counts(reviews, n):
    """From a lazy frame of ``text`` and ``label``."""
    import polars as pl

    word = pl.col("text").str.to_lowercase().str.extract_all(WORD)
    if n == 1:
        # For words alone, DF from each list's distinct words beats counting distinct documents.
        lists = reviews.select("label", word=word).collect(engine="streaming").lazy()
        both = (lists.with_columns(pl.col("word").list.unique()), lists)
        queries = [
            x.explode("word").drop_nulls("word").group_by("label", "word").len() for x in both
        ]
        tables = pl.collect_all(queries, engine="streaming")
        return tuple(table["len"].to_numpy() for table in tables)
    words = reviews.with_row_index("doc").select("doc", "label", word=word).explode("word")
    words = words.drop_nulls("word")
    pairs = words.with_columns(next=pl.col("word").shift(-1), next_doc=pl.col("doc").shift(-1))
    pairs = pairs.filter(pl.col("doc") == pl.col("next_doc"))
    counts = {"df": pl.col("doc").n_unique(), "tf": pl.len()}
    groups = (words.group_by("label", "word"), pairs.group_by("label", "word", "next"))
    tables = pl.collect_all([group.agg(**counts) for group in groups], engine="streaming")
    return tuple(np.concatenate([table[name].to_numpy() for table in tables]) for name in counts)


def duckdb(texts, labels, n):
    import duckdb
    import pyarrow as pa

    table = pa.table({"doc": np.arange(len(texts)), "text": texts, "label": labels})
    connection = duckdb.connect()
    # Small batches, or one thread would scan the whole table.
    connection.register("reviews", pa.Table.from_batches(table.to_batches(4096)))
    return duckdb_counts(connection, "reviews", n)


def duckdb_files(scan, paths):
    files = f"{scan}({list(map(str, paths))})"
    return f"(SELECT row_number() OVER () AS doc, text, rating AS label FROM {files})"


def duckdb_counts(connection, reviews, n, min_df=1):
    """From a table or subquery of ``doc``, ``text`` and ``label``."""
    words = f"string_split(regexp_replace(lower(text), '{NOT_WORD}', ' ', 'g'), ' ')"
    if n == 1:
        terms = f"SELECT doc, label, unnest({words}) AS word, '' AS next FROM {reviews}"
        terms = f"FROM ({terms}) WHERE length(word) > 1"
    else:
        words = f"list_filter({words}, lambda w: length(w) > 1)"
        lists = f"SELECT doc, label, {words} AS words FROM {reviews}"
        # Each word comes twice: once with the word after it, and once with NULL.
        terms = f"""SELECT doc, label, unnest(list_concat(words[:-2], words)) AS word,
                    unnest(words[2:]) AS next FROM ({lists})"""
    counts = "count(DISTINCT doc) AS df, count(*) AS tf"
    query = f"SELECT label, word, next, {counts} FROM ({terms}) GROUP BY ALL"
    if min_df > 1:
        query = f"FROM ({query}) QUALIFY sum(df) OVER (PARTITION BY word, next) >= {min_df}"
    table = connection.sql(query).to_arrow_table()
    return table["df"].to_numpy(), table["tf"].to_numpy()


def totals(counts):
    """Figures that do not depend on the order of the terms."""
    tables = [np.asarray(x, dtype=np.int64).ravel() for x in counts]
    return tuple((int(np.count_nonzero(x)), int(x.sum()), int(x @ x)) for x in tables)


def no_answer(_result):
    """In place of ``totals``, for results that cannot be compared."""


def folds():
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(5, shuffle=True, random_state=0)


def our_grid(texts, labels, ngram_range=(1, 1)):
    import sentisel_fast as sf

    results = sf.evaluate(
        texts, labels, methods=GRID_METHODS, k=GRID_SIZES, ngram_range=ngram_range
    )
    return results.table["accuracy"].to_numpy()


def careful_grid(texts, labels, ngram_range=(1, 1)):
    """Vectorizes once, counts once a fold and slices once a method, on two threads."""
    from joblib import Parallel, delayed
    from scipy import sparse
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    X = CountVectorizer(ngram_range=ngram_range, dtype=np.float64).fit_transform(texts)
    y = np.unique(labels, return_inverse=True)[1]

    def fold(train, test):
        X_train, X_test, accuracies = X[train], X[test], []
        members = sparse.csr_array(np.eye(y.max() + 1)[y[train]].T)
        tf = (members @ X_train).toarray()
        for _ in GRID_METHODS:
            expected = np.outer(np.bincount(y[train]) / len(train), tf.sum(axis=0)) + 1e-9
            best = np.argsort(-((tf - expected) ** 2 / expected).sum(axis=0))[: max(GRID_SIZES)]
            best_train, best_test = X_train[:, best], X_test[:, best]
            for k in reversed(GRID_SIZES):
                best_train, best_test = best_train[:, :k], best_test[:, :k]
                model = MultinomialNB().fit(best_train, y[train])
                accuracies.append(np.mean(model.predict(best_test) == y[test]))
        return accuracies

    jobs = (delayed(fold)(*split) for split in folds().split(X, y))
    return np.concatenate(Parallel(2, prefer="threads")(jobs))


def nmf(texts):
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)
    return NMF(12, init="nndsvda", random_state=0).fit_transform(weights)
