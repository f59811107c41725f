"""Trains a model of intents, shows where it fails, and joins its predictions back by id.

    python examples/intent_model.py examples/intents.csv

It writes intents.npz and joined.csv in the current folder. With two files, the commands are:

    sentisel train old.csv --label intent -o intents.npz
    sentisel test intents.npz new.csv --label intent
    sentisel predict intents.npz new.csv --keep id -o predictions.csv
"""

import argparse

import pandas as pd

import sentisel_fast as sf

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("messages", help="a CSV file with the columns id, text and intent")
messages = pd.read_csv(parser.parse_args().messages)
new = messages.sample(frac=0.25, random_state=0)
old = messages.drop(new.index)

model = sf.Classifier().fit(old["text"], old["intent"])
model.save("intents.npz")
tested = model.test(new["text"], new["intent"])
print(f"accuracy {tested.accuracy:.2f}, where one fixed guess gives {tested.baseline:.2f}")
print(tested.by_class.round(2), tested.confusion, sep="\n\n")

predictions = pd.DataFrame({"id": new["id"], "predicted": model.predict(new["text"])})
joined = messages.merge(predictions, on="id")
joined.to_csv("joined.csv", index=False)
for row in joined[joined["predicted"] != joined["intent"]].head(3).itertuples():
    misleading = ", ".join(model.explain(row.text)["term"].head(3))
    print(f"\n{row.id} is {row.intent}, not {row.predicted} (by {misleading}): {row.text}")
