"""The classes that a ``Corpus`` pickled by version 0.1.0 names. They only hold its values."""

import sys
from typing import Any


class _Values:
    def __setstate__(self, state: Any) -> None:
        self.values = state


File = Options = Regrouping = _Values
for _name in "files", "options", "regrouping":
    sys.modules[f"{__name__}.{_name}"] = sys.modules[__name__]
