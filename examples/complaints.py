"""What one product's unhappy customers say that the others' do not, and how that has changed.

    python examples/complaints.py examples/kettles.jsonl Brio

It writes complaints.html in the current folder, a page to send. This command does the same:

    sentisel contrast examples/kettles.jsonl --where "rating <= 2" --label product \\
        --class Brio=Brio --rest others --source reviewer --trend date:year -o complaints.html
"""

import argparse

import sentisel_fast as sf

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("reviews", help="a file with the fields rating, product, reviewer and date")
parser.add_argument("product")
arguments = parser.parse_args()

unhappy = sf.read(arguments.reviews, label="product").where("rating <= 2")
ours = unhappy.relabel({arguments.product: [arguments.product]}, rest="others")
found = sf.contrast(ours, source="reviewer", fields=["date:year"])
print(found)

trend = found.trend("date:year")
own = trend[trend["class"] == arguments.product]
print(own.pivot(index="phrase", columns="date:year", values="share").round(2))
found.to_html("complaints.html")
