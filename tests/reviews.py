"""Made-up reviews whose words depend on their class, for the tests of models."""

import numpy as np


def made_up(n, n_classes=2, seed=0, *, shares=None, signal=0.25):
    """``n`` texts and their classes. A class prefers words near its own place in a list."""
    random = np.random.default_rng(seed)
    classes = random.choice(n_classes, n, p=shares)
    texts = []
    for c in classes:
        length = random.integers(3, 40)
        telling = np.clip(random.normal(20 * c + 20, 18, length), 0, None).astype(int)
        words = np.where(random.random(length) < signal, telling, 500 + random.zipf(1.4, length))
        texts.append(" ".join(f"w{word}" for word in words))
    return texts, classes
