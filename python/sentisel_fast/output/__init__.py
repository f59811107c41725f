"""Tables, plots and pages, for the library and the commands alike."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Kept out of `plots`, so that a command can check a file's name without importing Matplotlib.
PICTURE_ENDINGS = (".png", ".svg", ".pdf")


def frame(data: Any, **options: Any) -> "pd.DataFrame":
    """``pd.DataFrame``, safe to print. pandas is slow to import, so that waits until now."""
    import pandas as pd

    from .frames import printable

    return printable(pd.DataFrame(data, **options))
