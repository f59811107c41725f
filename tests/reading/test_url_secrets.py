"""No name of a URL holds its login or its query."""

import pytest

from sentisel_fast.reading.urls import without_secrets


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://me:SECRET@host/a.csv?sig=SECRET", "https://host/a.csv"),
        ("https://host?mail=me@SECRET", "https://host"),
        ("https://me:SEC?RET@host/a.csv", "https://host/a.csv"),
        ("s3://KEY:SEC/RET@bucket/a.csv", "s3://bucket/a.csv"),
        ("HTTPS://host/a.csv?SECRET", "HTTPS://host/a.csv"),
        ("https://host/a.csv#token=SECRET", "https://host/a.csv"),
        ("az://box/a.csv?sv=1&sig=SEC/RET", "az://box/a.csv"),
        ("zip://a.csv::https://me:SECRET@host/a.zip?SECRET", "zip://a.csv::https://host/a.zip"),
    ],
)
def test_secrets_are_left_out(url, name):
    assert without_secrets(url) == name


@pytest.mark.parametrize(
    "url", ["https://host:8080/@me/a.csv", "s3://bucket/part?.csv", "s3://bucket/?ear=2020/a.csv"]
)
def test_the_rest_stays(url):
    assert without_secrets(url) == url
