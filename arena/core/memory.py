"""How much memory there is."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import psutil


@cache
def total_memory() -> int:
    """The machine's bytes or, if lower, the limit of a container, a SLURM job or a systemd unit."""
    return min([int(psutil.virtual_memory().total), *cgroup_limits(Path("/"))])


def cgroup_limits(root: Path) -> Iterator[int]:
    """Those of this process's control groups and of all above them, in cgroup v1 and v2."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text("utf-8").splitlines() if membership.is_file() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount = root / "sys/fs/cgroup" / controllers
        group = PurePosixPath(path).relative_to("/")
        for folder in group, *group.parents:
            file = mount / folder / ("memory.limit_in_bytes" if controllers else "memory.max")
            if file.is_file() and (text := file.read_text("utf-8").strip()).isdigit():
                yield int(text)
