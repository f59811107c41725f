"""Answers each line of standard input from a saved model. It needs no library but NumPy.

echo "The box came late, and the rice was missing" | python examples/serve.py tags.npz 0.9

A line whose answer is less probable than the second argument goes to a person.
"""

import sys

from sentisel_fast import Predictor

predictor, bar = Predictor(sys.argv[1]), float(sys.argv[2])
for line in sys.stdin:
    is_sure = predictor.confidence([line])[0] >= bar
    print(predictor.predict([line])[0] if is_sure else "to a person", flush=True)
