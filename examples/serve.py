"""Answers each line of standard input from a saved model. It needs no library but NumPy.

echo "The box came late, and the rice was missing" | python examples/serve.py tags.npz
"""

import sys

from sentisel_fast import Predictor

predictor = Predictor(sys.argv[1])
for line in sys.stdin:
    print(predictor.predict([line])[0], flush=True)
