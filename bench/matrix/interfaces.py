"""One job, as a user of each interface would write it."""

import json
import subprocess
from pathlib import Path
from typing import Any

from bench.harness import Command, Data, Python, R
from bench.harness.peers import BUILD
from bench.harness.sides import Side, SideError
from bench.matrix.jobs import Job

REPEAT_SECONDS = 0.02


def as_text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def time_c(job: Job, data: Data, folder: Path, limit: float) -> float:
    rows = len(data.x)
    words = [BUILD / "release/bench_job", job.command, REPEAT_SECONDS, rows]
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
    rows = len(data.x)
    words = ["nearfit", job.command, "data.csv"]
    flat: dict[str, Any] = {}
    for role, values in vars(data).items():
        parts = {f"{role}_{i}": part for i, part in enumerate(values.reshape(rows, -1).T)}
        words += [f"-{role}" if len(role) == 1 else f"--{role}", ",".join(parts)]
        flat |= parts
    words += [f"--{name}={as_text(value)}" for name, value in job.options_for(rows).items()]
    return Command("command", words), Data(**flat)


def python(job: Job, data: Data) -> tuple[Side, Data]:
    import nearfit

    compute, arguments = getattr(nearfit, job.command), vars(data) | job.options_for(len(data.x))
    return Python("python", lambda _: compute(**arguments)), data


def r(job: Job, data: Data) -> tuple[Side, Data]:
    words = [f"{name} = {name}" for name in vars(data)]
    for name, value in job.options_for(len(data.x)).items():
        text = f"c({as_text(value)})" if isinstance(value, list) else json.dumps(value)
        words.append(f"{name} = {text}")
    run = f"nearfit_{'xy' if job.command == 'fit' else job.command}({', '.join(words)})"
    return R("r", run, setup="library(nearfit)"), data


FRONT_ENDS = {"command": command, "python": python, "r": r}
