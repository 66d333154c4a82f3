"""How much memory there is."""

from functools import cache
from pathlib import Path

import psutil

CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


@cache
def total_memory() -> int:
    """The machine's bytes, or a container's limit, which psutil does not see."""
    files = (file for file in map(Path, CONTAINER_LIMITS) if file.is_file())
    limits = [int(text) for file in files if (text := file.read_text().strip()).isdigit()]
    return min([int(psutil.virtual_memory().total), *limits])
