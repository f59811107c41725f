"""What users see of the commands and the estimators before they use them."""

import inspect
import shlex

import click
import pytest
from click.testing import CliRunner

import sentisel_fast as sf
from sentisel_fast.cli.application import sentisel
from sentisel_fast.text import CountVectorizer, TfidfVectorizer


@pytest.mark.parametrize("name", sentisel.commands)
def test_help_has_examples_that_parse_and_each_option_once(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = sentisel.commands[name]
    lines = CliRunner().invoke(sentisel, [name, "--help"]).output.splitlines()
    examples = [shlex.split(line)[2:] for line in lines if line.startswith("  sentisel ")]
    assert examples
    for example in examples:
        assert command.make_context(name, example).params
    options = [x for x in command.get_params(click.Context(command)) if isinstance(x, click.Option)]
    assert sum(line.startswith("  -") for line in lines) == len(options)
    titles = [line for line in lines if line.endswith(":") and not line.startswith(" ")]
    assert titles[:2] == ["Examples:", "Options:"]


def test_the_list_of_commands_has_whole_sentences():
    listed = " ".join(CliRunner().invoke(sentisel, ["--help"]).output.split())
    for name in sentisel.commands:
        assert sentisel.commands[name].help.splitlines()[0] in listed


@pytest.mark.parametrize(
    "call", [sf.Vectorizer, sf.Selector, sf.Classifier, sf.Counts.top, sf.Counts.score]
)
def test_signatures_are_readable(call):
    assert max(len(str(x)) for x in inspect.signature(call).parameters.values()) < 80


def test_the_types_in_evaluate_are_readable():
    """Its default methods are a long list, so only the annotations are measured."""
    parameters = inspect.signature(sf.evaluate).parameters.values()
    assert max(len(str(x.annotation)) for x in parameters) < 80


@pytest.mark.parametrize("estimator", [sf.Vectorizer, CountVectorizer, TfidfVectorizer])
def test_showing_a_vectorizer_does_not_build_its_vocabulary(estimator, monkeypatch):
    fitted = estimator().fit(["good lamp", "bad lamp"])
    monkeypatch.setattr(estimator, "vocabulary_", property(lambda _: pytest.fail("It was read.")))
    assert "Vectorizer" in fitted._repr_html_()
