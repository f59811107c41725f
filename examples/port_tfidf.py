"""A scikit-learn pipeline on words and characters, ported by changing one import.

Run it as: python examples/port_tfidf.py examples/intents.csv
"""

import argparse

import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

# Was: from sklearn.feature_extraction.text import TfidfVectorizer
from sentisel_fast.text import TfidfVectorizer

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("messages", help="a CSV file with the columns text and intent")
messages = pd.read_csv(parser.parse_args().messages)

words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
pipeline = make_pipeline(make_union(words, characters), LinearSVC(C=0.5, random_state=0))
print(f"accuracy {cross_val_score(pipeline, messages['text'], messages['intent']).mean():.4f}")
