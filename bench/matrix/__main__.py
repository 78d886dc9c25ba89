"""Times every feature through every interface, and ranks the jobs by how much too long they take.

Each size shows the time in C, that time over what the job should cost, and what each front end
adds. Growth is the last size's time over the one's before, in multiples of n log n.
"""

import argparse
import fnmatch
import functools
import math
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from bench.harness import sides
from bench.harness.peers import BUILD, ROOT
from bench.matrix.interfaces import FRONT_ENDS, REPEAT_SECONDS, time_c
from bench.matrix.jobs import JOBS, Job, data_for, draw

Times = dict[str, float]  # by interface; infinite past the limit, and NaN after an error

cached_draw = functools.lru_cache(maxsize=1)(draw)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.matrix", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of names, with wildcards")
    parser.add_argument("--rows", nargs="+", type=float, default=[100, 1e4, 1e6])
    parser.add_argument("--through", nargs="*", choices=FRONT_ENDS, default=list(FRONT_ENDS))
    parser.add_argument("--limit", type=float, default=10, help="seconds for a job in C")
    parser.add_argument("--list", action="store_true", help="name the jobs, and run nothing")
    return parser.parse_args()


def measure(job: Job, rows: int, scratch: Path, arguments: argparse.Namespace) -> Times:
    """A job that is past the limit in C is not tried in the front ends."""
    data = data_for(job, cached_draw(job.design, job.columns, rows))
    folder = scratch / f"{job.design}-{job.columns}"
    folder.mkdir(exist_ok=True)
    times = dict.fromkeys(["c", *arguments.through], math.nan)
    try:
        times["c"] = time_c(job, data, folder, arguments.limit)
        for name in arguments.through:
            side, columns = FRONT_ENDS[name](job, data)
            times[name] = side.measure(columns, folder)[0]
    except subprocess.TimeoutExpired:
        return dict.fromkeys(times, math.inf)
    except sides.SideError as error:
        print(f"{job.name}, {rows} rows: {error}", file=sys.stderr)
    return times


def duration(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "limit" if math.isinf(seconds) else "-"
    unit, scale = ("µs", 1e6) if abs(seconds) < 1e-3 else ("ms", 1e3)
    return f"{seconds * scale:.{int(abs(seconds) * scale < 10)}f} {unit}"


def report(jobs: list[Job], sizes: list[int], times: dict[tuple[str, int], Times]) -> None:
    def excess(job: Job, rows: int) -> float:
        return times[job.name, rows]["c"] / (job.factor * times[job.plain, rows]["c"])

    def growth(job: Job) -> float:
        if len(sizes) < 2:
            return math.nan
        small, large = (times[job.name, n]["c"] / (n * math.log(n)) for n in sizes[-2:])
        return large / small

    width = max(len(job.name) for job in jobs)
    front_ends = list(times[jobs[0].name, sizes[0]])[1:]
    heads = [head for n in sizes for head in (n, "÷ due", *(f"+{name}" for name in front_ends))]
    print("job".ljust(width), *(f"{head:>8}" for head in [*heads, "growth"]))
    for job in sorted(jobs, key=lambda job: -max(0, *(excess(job, n) for n in sizes))):
        cells = []
        for n in sizes:
            own = times[job.name, n]
            cells += [duration(own["c"]), f"{excess(job, n):.1f}"]
            cells += [duration(own[name] - own["c"]) for name in front_ends]
        print(job.name.ljust(width), *(f"{cell:>8}" for cell in [*cells, f"{growth(job):.2f}"]))


def main() -> int:
    arguments = parse_arguments()
    chosen = [job for job in JOBS if any(fnmatch.fnmatch(job.name, p) for p in arguments.patterns)]
    if not chosen:
        sys.exit("No job matches; --list names them.")
    if arguments.list:
        print(*(job.name for job in chosen), sep="\n")
        return 0
    sys.path.insert(0, str(ROOT / "python"))
    warnings.simplefilter("ignore")
    sides.BUDGET_SECONDS = REPEAT_SECONDS
    plain = {job.plain for job in chosen}
    jobs = [job for job in JOBS if job in chosen or job.name in plain]
    sizes = sorted(map(int, arguments.rows))
    times = {}
    for rows in sizes:
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            for job in sorted(jobs, key=lambda job: (job.design, job.columns)):
                times[job.name, rows] = measure(job, rows, Path(scratch), arguments)
    report(jobs, sizes, times)
    return any(math.isnan(seconds) for own in times.values() for seconds in own.values())


if __name__ == "__main__":
    sys.exit(main())
