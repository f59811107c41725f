"""A progress bar for a terminal or a notebook."""

import time
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY = 0.25
_BLANK = {"text/plain": ""}


class Bar:
    """Appears on stderr once the work has lasted a moment, and is erased when it ends."""

    def __init__(self, description: str) -> None:
        self._description = description
        self._started = time.monotonic()
        self._display: Progress | None = None
        self._cell_output: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._cell_output is not None:
            self._cell_output.update(_BLANK, raw=True)
        elif self._display is not None:
            self._display.stop()

    def update(self, done: int, total: int | None) -> None:
        """With no ``total``, the bar only shows that work goes on."""
        if self._display is None:
            if time.monotonic() - self._started < _DELAY:
                return
            self._display = _display()
            self._display.add_task(self._description, total=None)
            if self._display.console.is_jupyter:
                # rich would show nothing there without ipywidgets.
                from IPython.display import display

                self._cell_output = display(_BLANK, raw=True, display_id=True)
            else:
                self._display.start()
        task = self._display.tasks[0]
        # Set directly, since update takes a total of None to mean no change.
        task.total = total
        self._display.update(task.id, completed=done)
        if self._cell_output is not None:
            self._cell_output.update(self._display.make_tasks_table([task]))
        else:
            self._display.refresh()


def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread, so that none can be left behind or be holding a lock at a fork.
    return Progress(
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
