"""From a folder of reviews to each rating's top terms, a small model, and predictions.

    python examples/train_and_predict.py FOLDER NEW_FILE

It writes model.npz and predictions.csv in the current folder. The commands do the same:

    sentisel top FOLDER --per-class -k 8 --ngram-range 1 2 --min-df 2
    sentisel train FOLDER -k 1000 -o model.npz
    sentisel predict model.npz NEW_FILE -o predictions.csv
"""

import argparse

import pandas as pd

import sentisel_fast as sf

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("folder", help="reviews with ratings, gzipped or not")
parser.add_argument("new_file", help="reviews to rate")
arguments = parser.parse_args()

reviews = sf.read(arguments.folder)
top = sf.count(reviews, ngram_range=(1, 2), min_df=2).top(k=8, per_class=True)
for rating, terms in top.groupby("class").term:
    print(f"{rating}: {', '.join(terms)}")

model = sf.Classifier(k=1000).fit(reviews)
model.save("model.npz")
print(f"{model.report_}; held-out accuracy {model.held_out_accuracy_:.3f}")

probabilities = sf.load("model.npz").predict_proba(sf.read(arguments.new_file))
predictions = pd.DataFrame(probabilities, columns=model.classes_).add_prefix("p_")
predictions.insert(0, "label", model.classes_[probabilities.argmax(axis=1)])
predictions.to_csv("predictions.csv", index=False)
print(f"{len(predictions):,} predictions written to predictions.csv")
