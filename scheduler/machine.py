"""The cores and memory that this process may use."""

import os
from collections.abc import Iterator


def allowed_cores() -> int:
    """By affinity and cgroup quota."""
    quotas = [words for words in _cgroup_values("cpu.max") if words[0] != "max"]
    old = zip(_cgroup_values("cpu.cfs_quota_us"), _cgroup_values("cpu.cfs_period_us"), strict=False)
    quotas += [quota + period for quota, period in old if quota != ["-1"]]
    limits = [max(1, round(int(quota) / int(period))) for quota, period in quotas]
    return min([len(os.sched_getaffinity(0)), *limits])


def allowed_memory() -> int:
    """In bytes: the machine's, or less under a cgroup."""
    files = ("memory.max", "memory.high", "memory.limit_in_bytes")
    limits = [int(words[0]) for file in files for words in _cgroup_values(file) if words != ["max"]]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *limits])


def available_memory() -> int:
    """In bytes: what could be had now without swapping, or less under a cgroup."""
    words = _words("/proc/meminfo")
    free = [int(words[words.index("MemAvailable:") + 1]) << 10] if words else []
    for limit, usage, idle in (
        ("memory.max", "memory.current", "inactive_file"),
        ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ):
        levels = zip(*map(_cgroup_values, (limit, usage, "memory.stat")), strict=False)
        for (most,), (used,), stat in levels:
            if most != "max" and idle in stat:
                free.append(int(most) - int(used) + int(stat[stat.index(idle) + 1]))
    return min(free) if free else allowed_memory()


def resident(pid: int) -> int:
    """A process's resident memory in bytes; 0 if it is gone."""
    words = _words(f"/proc/{pid}/statm")
    return int(words[1]) * os.sysconf("SC_PAGE_SIZE") if words else 0


def children(pid: int) -> list[int]:
    return [int(child) for child in _words(f"/proc/{pid}/task/{pid}/children")]


def _cgroup_values(file: str) -> Iterator[list[str]]:
    """The file's content in our cgroup and each one above it."""
    for line in _words("/proc/self/cgroup"):
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and file.partition(".")[0] not in controllers.split(","):
            continue
        parts = group.rstrip("/").split("/")
        for depth in range(len(parts), 0, -1):
            if words := _words(f"/sys/fs/cgroup/{controllers}{'/'.join(parts[:depth])}/{file}"):
                yield words


def _words(path: str) -> list[str]:
    try:
        with open(path) as file:
            return file.read().split()
    except OSError:
        return []
