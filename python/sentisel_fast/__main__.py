"""The process that runs a command. On a small file, starting and ending take most of its time."""

import gc
import os
import sys

# Only these multiply large matrices, and so use the threads that NumPy's BLAS starts on import.
_WITH_BLAS = frozenset({"evaluate", "themes", "train"})


def run() -> None:
    # Searching the modules for cycles while they are imported is a tenth of a short command.
    gc.set_threshold(100_000)
    if _WITH_BLAS.isdisjoint(sys.argv[1:2]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .cli import main

    try:
        main()
    finally:
        # Python would search them all once more as it ends.
        gc.freeze()


# CPython keeps frames in chunks of 16 KB, and maps and frees one for every call that crosses a
# chunk's end. Imports of NumPy and SciPy did so thousands of times, for a tenth of a command.
# A frame that asks for 256 KB gets a chunk of twice that, with room for all the frames above it.
run.__code__ = run.__code__.replace(co_stacksize=1 << 15)

if __name__ == "__main__":
    run()
