"""The process that runs a command. On a small file, starting and ending take most of its time."""

import atexit
import gc
import os
import sys
from contextlib import suppress

# These multiply no matrices, so they need none of the threads that NumPy's BLAS starts on import.
_WITHOUT_BLAS = ("count", "find", "tag", "tokens", "top")


def run() -> None:
    # Searching the modules for cycles while they are imported is a tenth of a short command.
    gc.set_threshold(100_000)
    if any(name in _WITHOUT_BLAS for name in sys.argv[1:2]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status: list[int] = []
    # Registered first, so that it runs after the handlers of every library.
    atexit.register(_skip_teardown, status)
    from .cli import main

    try:
        main()
    except SystemExit as ending:
        status.append(int(ending.code or 0))
        raise


def _skip_teardown(status: list[int]) -> None:
    """Ends the process without freeing each module and object in turn."""
    with suppress(OSError, AttributeError, IndexError):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])


if __name__ == "__main__":
    run()
