"""How much memory this process can still take."""

from contextlib import suppress
from pathlib import Path

# The folder, the limit, the use, and the part of the use that the kernel can reclaim.
_CGROUP_V2 = ("", "memory.max", "memory.current", "inactive_file")
_CGROUP_V1 = ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")


def available_memory() -> int:
    """Bytes that this process can still take, by the machine, its container and ``ulimit``."""
    import psutil

    rooms = [psutil.virtual_memory().available]
    if psutil.LINUX:
        rooms += cgroup_rooms(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            # Threads and growing tables reserve more addresses than they fill.
            rooms.append((limit - process.memory_info().vms) // 2)
    return int(min(rooms))


def cgroup_rooms(membership: Path, mount: Path) -> list[int]:
    """The room left in each limited control group that holds this process."""
    rooms = []
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            folder, limit, usage, cache = _CGROUP_V1 if controllers else _CGROUP_V2
            group = Path(path.lstrip("/"))
            for files in (mount / folder / level for level in (group, *group.parents)):
                # A level may be hidden from a container, or have "max" for its limit.
                with suppress(OSError, ValueError):
                    room = int((files / limit).read_text()) - int((files / usage).read_text())
                    stats = (files / "memory.stat").read_text().split()
                    rooms.append(room + int(stats[stats.index(cache) + 1]))
    return rooms
