"""How much memory this process can still take."""

import os
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple


class _Cgroup(NamedTuple):
    """Where one version of Linux's control groups keeps its figures."""

    folder: str
    limits: tuple[str, ...]
    usage: str
    # The lines of memory.stat that count cached files, which the kernel drops when it needs room.
    reclaimable: tuple[str, ...]


_V2 = _Cgroup("", ("memory.max", "memory.high"), "memory.current", ("inactive_file", "active_file"))
_V1 = _Cgroup(
    "memory",
    ("memory.limit_in_bytes",),
    "memory.usage_in_bytes",
    ("total_inactive_file", "total_active_file"),
)


def available_memory() -> int:
    """Bytes that this process can still take, by the machine, its container and ``ulimit``."""
    if sys.platform == "linux":
        # Importing psutil would take longer than counting 20,000 reviews.
        with suppress(OSError, KeyError):
            return min(_linux_rooms())
    import psutil

    return int(psutil.virtual_memory().available)


def _linux_rooms() -> list[int]:
    import resource

    machine = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
    rooms = [1024 * int(machine["MemAvailable:"])]
    rooms += cgroup_rooms(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) > 0:
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        # Threads and growing tables reserve more addresses than they fill.
        rooms.append((limit - mapped) // 2)
    return rooms


def cgroup_rooms(membership: Path, mount: Path) -> list[int]:
    """The room left in each limited control group that holds this process."""
    rooms = []
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            version, group = _V1 if controllers else _V2, Path(path.lstrip("/"))
            for level, limit in product((group, *group.parents), version.limits):
                files = mount / version.folder / level
                # A level may be hidden from a container, or have "max" for its limit.
                with suppress(OSError, ValueError):
                    rooms.append(int((files / limit).read_text()) - _in_use(files, version))
    return rooms


def _in_use(files: Path, version: _Cgroup) -> int:
    stats = dict(line.split() for line in (files / "memory.stat").read_text().splitlines())
    cached = sum(int(stats.get(name, 0)) for name in version.reclaimable)
    return int((files / version.usage).read_text()) - cached
