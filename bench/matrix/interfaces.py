"""One job, as a user of each interface would write it."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import Command, Data, Python, R
from bench.harness.peers import BUILD
from bench.harness.sides import Side, SideError
from bench.matrix.jobs import Job

REPEAT_SECONDS = 0.02


def as_text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def time_c(job: Job, data: Data, folder: Path, limit: float) -> float:
    rows = len(data.y)
    words = [BUILD / "release/bench_job", job.command, REPEAT_SECONDS, rows, job.group_rows]
    for name, column in vars(data).items():
        if not (path := folder / f"{name}.doubles").exists():
            column.T.tofile(path)
        words.append(f"{name}@{path}")
    words += [f"{name}={as_text(value)}" for name, value in job.options_for(rows).items()]
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=limit)
    if done.returncode:
        raise SideError(done.stderr.strip())
    return float(done.stdout)


def command(job: Job, data: Data) -> tuple[Side, Data]:
    rows = len(data.y)
    columns = dict(vars(data))
    if job.group_rows:
        columns["by"] = np.arange(rows) // job.group_rows
    words = ["nearfit", job.command, "data.csv"]
    flat: dict[str, Any] = {}
    for role, values in columns.items():
        parts = {f"{role}_{i}": part for i, part in enumerate(values.reshape(rows, -1).T)}
        words += [f"-{role}" if len(role) == 1 else f"--{role}", ",".join(parts)]
        flat |= parts
    words += [f"--{name}={as_text(value)}" for name, value in job.options_for(rows).items()]
    return Command("command", words), Data(**flat)


def python(job: Job, data: Data) -> tuple[Side, Data]:
    import nearfit

    compute, options = getattr(nearfit, job.command), job.options_for(len(data.y))

    def in_groups(d: Data) -> object:
        groups = zip(d.x.reshape(-1, job.group_rows), d.y.reshape(-1, job.group_rows), strict=True)
        return [compute(x, y, **options) for x, y in groups]

    arguments = vars(data) | options
    return Python("python", in_groups if job.group_rows else lambda _: compute(**arguments)), data


def r(job: Job, data: Data) -> tuple[Side, Data]:
    words = [f"{name} = {name}" for name in vars(data)]
    for name, value in job.options_for(len(data.y)).items():
        text = f"c({as_text(value)})" if isinstance(value, list) else json.dumps(value)
        words.append(f"{name} = {text}")
    run = f"nearfit_{'xy' if job.command == 'fit' else job.command}({', '.join(words)})"
    setup = "library(nearfit)"
    if job.group_rows:
        setup += f"; by <- (seq_along(x) - 1L) %/% {job.group_rows}L"
        setup += "; xs <- split(x, by); ys <- split(y, by)"
        run = f"Map(function(x, y) {run}, xs, ys)"
    return R("r", run, setup=setup), data


FRONT_ENDS = {"command": command, "python": python, "r": r}
