import os

import pytest

from pykitchen.core import machine

OLD = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        (None, {}, 8),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 8),
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "3200000 100000\n"}, 8),
        ("0::/etl.slice/job\n", {"etl.slice/cpu.max": "50000 100000\n", "etl.slice/job/cpu.max": "max 100000\n"}, 1),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n", {**OLD, "cpu/cpu.cfs_quota_us": "400000\n"}, 4),
        ("1:cpu:/\n0::/\n", {**OLD, "cpu/cpu.cfs_quota_us": "-1\n"}, 8),
    ],
)
def test_cores_follow_the_affinity_and_the_quotas(own, files, cores, tmp_path, monkeypatch):
    for name, content in ({"own": own, **files} if own else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(8)), raising=False)
    assert machine.cores.__wrapped__() == cores
