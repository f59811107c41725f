"""One brand against its rivals: what is worse, what is better, and what is changing.

    python examples/rivals.py examples/meal_kits.csv Larder

It writes rivals.html in the current folder, a page to send.
"""

import argparse
import warnings

import sentisel_fast as sf

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("survey", help="a file with the fields comment, score, brand and date")
parser.add_argument("brand")
arguments = parser.parse_args()

# One brand has too few answers to find themes in, so all the brands supply them.
moods = sf.read(arguments.survey).relabel({"detractor": "0..6", "promoter": "9..10"})
codebook = sf.themes(moods, within="brand").codebook

brands = sf.read(arguments.survey, label="brand")
sides = brands.relabel({arguments.brand: [arguments.brand]}, rest="rivals")
found = sf.themes(sides, codebook=codebook, outcome="score", fields=["date:quarter"])
found.to_html("rivals.html")

# A positive impact means that the score would be higher without the theme.
ours = found.table[(found.table["class"] == arguments.brand) & (found.table["q"] < 0.05)]
ours = ours[ours["impact_low"] * ours["impact_high"] > 0]  # Else it is neither good nor bad.
is_worse = (ours["ratio"] > 1) == (ours["impact"] > 0)
for verdict, rows in ("Worse", ours[is_worse]), ("Better", ours[~is_worse]):
    for row in rows.itertuples():
        print(f"{verdict}: {row.theme} ({row.share:.0%}, rivals {row.share_rest:.0%})")

# A direction is that of all the texts that were read, so the brand's own needs a call of its own.
warnings.filterwarnings("ignore", "No text matches")  # One brand lacks some of the phrases.
own = brands.where(f'brand = "{arguments.brand}"')
alone = sf.themes(own, codebook=codebook, outcome="score", fields=["date:quarter"])
for who, result in ("all brands", found), (arguments.brand, alone):
    means = result.outcome_trend("date:quarter")["mean"]
    print(f"Mean score of {who}, by quarter: {', '.join(f'{x:.1f}' for x in means)}")
    trend = result.trend("date:quarter").drop_duplicates(["theme", "date:quarter"])
    changing = trend.query("direction != 'none'")
    for (theme, way), rows in changing.groupby(["theme", "direction"]):
        print(f"  {way.capitalize()}: {theme} ({', '.join(f'{x:.0%}' for x in rows['share_all'])})")
    if changing.empty:
        print("  No theme changes by more than chance could explain.")
