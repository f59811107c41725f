"""Times one statement in new processes, under a release and under the present code in turns."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from first_call import Call, reset_peak, status_megabytes

ROUNDS = 5
# Some virtual machines are slow to hand out memory that has been idle, which can triple a time.
# NumPy asks for huge pages, as the core does.
TOUCHED_BYTES = 512 << 20


def best_calls(folders, statement, variables, rounds=ROUNDS):
    """The quickest first call with each of ``folders`` as the import path. None is the usual one.

    ``statement`` is an expression of ``sf`` and ``variables``. If those have ``texts``, a call on
    the first few comes before it, so that imports are not timed.
    """
    calls = {name: [] for name in folders}
    with tempfile.NamedTemporaryFile() as job:
        Path(job.name).write_bytes(pickle.dumps(variables))
        for number in range(rounds):
            for name, folder in list(folders.items())[:: -1 if number % 2 else 1]:
                environment = os.environ | ({"PYTHONPATH": folder} if folder else {})
                command = [sys.executable, __file__, statement, job.name]
                output = subprocess.check_output(command, env=environment)
                calls[name].append(Call(*json.loads(output.splitlines()[-1])))
    return {name: min(own, key=lambda call: call.seconds) for name, own in calls.items()}


def _main(statement, job):
    import sentisel_fast as sf

    if "sf.text" in statement:
        import sentisel_fast.text

    variables = pickle.loads(Path(job).read_bytes())
    if "texts" in variables:
        few = {"texts": ["a good lamp", "a bad kettle"] * 5, "labels": [0, 1] * 5}
        eval(statement, {"sf": sf} | variables | few)
    np.ones(TOUCHED_BYTES, np.uint8)
    before, started, cpu = reset_peak(), time.perf_counter(), time.process_time()
    result = eval(statement, {"sf": sf} | variables)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    peak = status_megabytes("VmHWM")
    del result
    print(json.dumps([seconds, peak - before, peak, cpu]))


if __name__ == "__main__":
    _main(*sys.argv[1:])
