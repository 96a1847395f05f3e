#!/usr/bin/env python3
"""Time the `gambol` command itself: starting, compiling, loading a bundle, and counting fuel."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

from run import ROOT, WORKLOADS

BUDGETS = ["--fuel", str(10**15), "--max-memory", "1G"]


def cpu_seconds(command: list[str]) -> float:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime


def wall_seconds(command: list[str]) -> float:
    start = time.perf_counter()
    cpu_seconds(command)
    return time.perf_counter() - start


def race(
    commands: list[list[str]], runs: int, clock: Callable[[list[str]], float] = cpu_seconds
) -> list[float]:
    """The least time of each command. They take turns, so that a busy spell hits them all."""
    rounds = [[clock(command) for command in commands] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def write_package(folder: Path, lines: int) -> Path:
    """Write a ring of modules, all of whose code `main` could reach."""
    template = (ROOT / "module.template").read_text()
    count = lines // template.count("\n")
    folder.mkdir()
    for number in range(count):
        text = template.replace("NEXT", f"unit{(number + 1) % count}")
        (folder / f"unit{number}.gam").write_text(text)
    main = "import unit0\nvar count = 10\nfn main() { print(unit0.populate(count)) }\n"
    (folder / "main.gam").write_text(main)
    return folder


def row(measure: str, result: str) -> None:
    print(f"| {measure} | {result} |", flush=True)


def measure_sources(gambol: str, scratch: Path, runs: int) -> None:
    script = scratch / "hello.gam"
    script.write_text('fn main() { print("hello") }\n')
    [seconds] = race([[gambol, "run", str(script)]], 10 * runs)
    row("`gambol run` of a one-line script", f"{seconds * 1e3:.1f} ms")
    for lines, repeats in [(100_000, runs), (1_000_000, 1)]:
        package, bundle = write_package(scratch / str(lines), lines), scratch / f"{lines}.gamb"
        build = [gambol, "build", str(package), "-o", str(bundle)]
        # The optimiser uses several threads, so this is the time that one waits.
        plain, optimised = race([[*build, "--no-optimise"], build], repeats, wall_seconds)
        rates = f"{lines / optimised:,.0f}; {lines / plain:,.0f} with `--no-optimise`"
        row(f"lines a second from source to bundle, for {lines:,} lines", rates)
    [seconds] = race([[gambol, "run", str(scratch / "100000.gamb"), "--frames", "1"]], runs)
    row("a bundle of 100,000 lines to its first frame", f"{seconds * 1e3:.0f} ms")


def measure_budgets(gambol: str, runs: int) -> None:
    for backend in ["jit", "interp"]:
        ratios = []
        for workload in WORKLOADS:
            run = [gambol, "run", "--backend", backend, str(ROOT / "gambol" / f"{workload}.gam")]
            without, with_budgets = race([run, [*run, *BUDGETS]], runs)
            ratios.append(with_budgets / without)
        row(f"the workloads with budgets / without, `{backend}`", f"{geometric_mean(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gambol", metavar="PATH", required=True, help="the executable to measure")
    parser.add_argument("--runs", metavar="N", type=int, default=3, help="default: 3")
    args = parser.parse_args()
    print("| Measure | Result |\n|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        measure_sources(args.gambol, Path(scratch), args.runs)
    measure_budgets(args.gambol, args.runs)


if __name__ == "__main__":
    main()
