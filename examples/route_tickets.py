"""Learns several tags to a text, and sends the texts that it is unsure of to a person.

    python examples/route_tickets.py examples/meal_kits.csv

It writes tags.npz, which serve.py answers from, and routed.csv in the current folder.
"""

import argparse
import sys

import pandas as pd

import sentisel_fast as sf

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("tickets", help="a CSV file with the columns id, comment and problems (a;b)")
tickets = pd.read_csv(parser.parse_args().tickets, keep_default_na=False)
new = tickets.sample(frac=0.25, random_state=0)
old = sf.read(tickets.drop(new.index), text="comment", label="problems", label_sep=";")

model = sf.Classifier(optimize="f1").fit(old)
model.save("tags.npz")
print(model.held_out_)

# The lowest bar above which 95% of the held-out tickets got exactly their tags.
coverage = model.held_out_.coverage
bar = coverage.loc[coverage["accuracy"] >= 0.95, "min_probability"].min()
if pd.isna(bar):
    sys.exit(f"No bar reaches 95%. Label more tickets, or ask for less:\n{coverage}")

is_sure = model.confidence(new["comment"]) >= bar
tags = [";".join(own) for own in model.predict(new["comment"])]
new.assign(tags=tags, to_person=~is_sure).to_csv("routed.csv", index=False)
print(
    f"{is_sure.sum()} of {len(new)} new tickets were tagged. Those below {bar:.2f} go to a person."
)
