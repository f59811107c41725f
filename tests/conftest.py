import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("SENTISEL_EXAMPLES", 100)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.path.isdir(folder := os.environ.get("SENTISEL_DATA", "")):
        pytest.skip("set SENTISEL_DATA to the folder of real corpora")
    return Path(folder)
