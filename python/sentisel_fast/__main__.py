"""The process that runs a command. On a small file, starting and ending take most of its time."""

import gc
import os
import sys

# These multiply no matrices, so they need none of the threads that NumPy's BLAS starts on import.
_WITHOUT_BLAS = ("count", "find", "tag", "tokens", "top")


def run() -> None:
    # Searching the modules for cycles while they are imported is a tenth of a short command.
    gc.set_threshold(100_000)
    if any(name in _WITHOUT_BLAS for name in sys.argv[1:2]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .cli import main

    try:
        main()
    finally:
        # Python would search them all once more as it ends.
        gc.freeze()


if __name__ == "__main__":
    run()
