"""What adopt adds to a small run: `python -m benchmarks.adopted KETTLE_FOLDER JOB [ROUNDS]`, on an adopted folder.

It gives the median CPU time of the job run directly, through the stand-in alone, and through the folder's scripts.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path


def cpu_seconds(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} has ended with {process.returncode}")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    folder = Path(sys.argv[1]).absolute()
    option = f"-file={Path(sys.argv[2]).absolute()}"
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 15
    commands = {
        "directly": [sys.executable, "-P", "-c", "from pykitchen.cli import kitchen; kitchen()", option],
        "stand-in": [str(folder / ".pykitchen/java"), "false", "org.pentaho.di.kitchen.Kitchen", option],
        "kitchen.sh": [str(folder / "kitchen.sh"), option],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(cpu_seconds(command))
    for name, seconds in times.items():
        print(f"{name:<12}{statistics.median(seconds) * 1000:6.0f} ms")


main()
