import importlib
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "library", "extra"),
    [("output.plots", "matplotlib", "plot"), ("distributed", "distributed", "dask")],
)
def test_a_missing_extra_is_installed_from_the_projects_folder(monkeypatch, module, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    for name in [name for name in sys.modules if name.startswith(f"sentisel_fast.{module}")]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        importlib.import_module(f"sentisel_fast.{module}")
