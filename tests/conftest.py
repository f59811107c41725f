import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import sentisel_fast as sf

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


@pytest.fixture
def read(tmp_path):
    """Writes one file, of text or of bytes, and opens it as a corpus."""

    def read(name, contents, **options):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return sf.read(tmp_path / name, **options)

    return read
