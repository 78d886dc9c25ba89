"""Takes each part of the default method out in turn, and checks that a test then fails.

Run `make test` first, then `build/venv/bin/python tools/ablate.py [PART]...`. It works on a
copy in build/ablation, and takes a few minutes.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "build/ablation"
TESTS = [f"tests/python/test_{name}.py" for name in ("study", "default_curve", "bias")]

# A part, its file, and the text that is replaced to take it out.
PARTS = [
    ("varying roughness", "roughness/rounds", "!flat && !request->nodes", "false"),
    ("varying noise", "roughness/rounds", "if (varies &&", "if (false &&"),
    ("more rounds", "roughness/rounds", "slow ? MORE_ROUNDS : ROUNDS", "ROUNDS"),
    ("Firth's half event", "roughness/rounds", "mean + added", "mean"),
    ("mean of the level", "roughness/level", "mean_place(&tried, log_step)", "tried.best"),
    ("roughness by rank", "roughness/shape", "> UNEVEN", "> INFINITY"),
    ("shrinkage", "roughness/shape", "SHRINKAGE = 0.2", "SHRINKAGE = 1e-9"),
    ("seeds at features", "roughness/shape", "&& node->in_feature", "&& false"),
    ("next order", "roughness/roughness", "if (plain)", "if (false)"),
    ("features", "roughness/pyramid", "squares[i] <= threshold", "true"),
    ("outliers are no feature", "roughness/pyramid", "MOST_SHARE = 0.75", "MOST_SHARE = 2"),
    ("wiggles", "roughness/pyramid", "ONE_WAY_SHARE = 0.65", "ONE_WAY_SHARE = 2"),
    ("jumps", "roughness/jumps", "JUMP_RATIO = 60", "JUMP_RATIO = 1e300"),
    ("jumps last", "roughness/jumps", "strays <= 1", "true"),
    ("cycles", "roughness/cycle", "&& gain > 1", "&& false"),
    ("no noise", "roughness/mesh", "ONE_WAY_SHARE = 0.85", "ONE_WAY_SHARE = 2"),
    ("gross errors", "roughness/start", "GROSS = 1e6", "GROSS = 1e300"),
    ("serial errors", "roughness/correlated", "AGAINST_SERIAL = 1;", "AGAINST_SERIAL = 1e9;"),
    ("odds against them", "roughness/correlated", "AGAINST_SERIAL = 1;", "AGAINST_SERIAL = -1;"),
    ("errors of ties", "roughness/correlated", "mesh->rows > mesh->distinct &&", "false &&"),
    ("penalty on memory", "roughness/correlated", "MEMORY_PENALTY = 2", "MEMORY_PENALTY = 0"),
    ("penalty on varying", "roughness/correlated", "VARYING_PENALTY = 0.25", "VARYING_PENALTY = 0"),
    (
        "features are no noise",
        "roughness/correlated",
        "if (model->mesh.nodes[i].in_feature)",
        "if (0)",
    ),
    ("even errors of a link", "roughness/correlated", ": mean_slope(model)", ": 0"),
    ("average of processes", "select/window", "= &model->correlation", "= &model->assumed"),
    ("floor of variances", "errors/variance_floor", "PLAIN_GAIN = 6", "PLAIN_GAIN = 1e300"),
    ("choice of degree", "select/window", "tried.log_risk < best.log_risk - ROUNDING", "false"),
    ("soft minimum", "select/window", "INDIFFERENCE = 0.08", "INDIFFERENCE = 1e-9"),
    ("smooth window", "select/window", "SMOOTHING = 0.2", "SMOOTHING = 1e-9"),
    ("seen bias in the risk", "select/window", "risks.shift[k] * risks.shift[k]);", "0);"),
    ("allowance for seen bias", "select/window", "SHIFT_FACTOR = 2", "SHIFT_FACTOR = 0"),
    (
        "allowance for unseen bias",
        "select/window",
        "LEAST_BIAS_SHARE + 1 /",
        "LEAST_BIAS_SHARE + 0 /",
    ),
    ("more for derivatives", "select/window", "share *= NF_MAX(1,", "share *= NF_MAX(1, 0 *"),
    ("t quantile", "roughness/fitted", "fmax(1, fmin(model->res", "fmax(1e9, fmin(model->res"),
    (
        "bias of a given window",
        "infer/intervals",
        "= on_fitted ? on_fitted[i]",
        "= 0 ? on_fitted[i]",
    ),
    ("strays of a likelihood", "infer/intervals", "job->linear ? 0 :", "true ? 0 :"),
    ("growth outside", "infer/intervals", "beyond <= 0", "true"),
    ("tube of a band", "infer/intervals", "fmax(own, of_auto)", "0"),
    ("allowance of a band", "infer/limits", "(law->allowance ? law", "(0 ? law"),
    ("clusters", "infer/variance", "if (errors->grouped.groups.count)", "if (0)"),
    ("swell in gaps", "infer/finish", "MOST_UNSEEN = 0.125", "MOST_UNSEEN = 1e-9"),
    ("limit of the swell", "infer/finish", "MOST_UNSEEN = 0.125", "MOST_UNSEEN = 1e9"),
    ("bounds of y", "api/curve", "nf_find_bounds(run, rows, &found->bounds)", "NF_OK"),
    ("cycle as error", "api/uncertainty", "cycle.period > 0 &&", "cycle.period < 0 &&"),
    ("heaps of a quantile", "response/quantile", "heaped ? NEXT_TO_NOTHING : 1", "1"),
    ("rows test a quantile", "response/quantile", "dependence != NF_SERIAL", "dependence < 0"),
    ("zoom of a stream", "stream/zoom", "cycle.step < 2 * probes->coarsest", "false"),
]


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    settings = os.environ | {"PYTHONPATH": ""}
    return subprocess.run(
        words, cwd=COPY, env=settings, capture_output=True, text=True, check=False
    )


def first_failure() -> str | None:
    run("cmake", "--build", "build/release", "--target", "nearfit_python").check_returncode()
    done = run(sys.executable, "-m", "pytest", "-xq", "--tb=no", *TESTS)
    failed = re.search(r"FAILED \S+::(.*?)( - |$)", done.stdout, re.MULTILINE)
    if not failed:
        done.check_returncode()
    return failed and failed[1]


def main(*wanted: str) -> int:
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(ROOT, COPY, symlinks=True, ignore=shutil.ignore_patterns("build", ".git", "r"))
    python = f"-DPython_EXECUTABLE={sys.executable}"
    run("cmake", "--preset", "release", "-DNEARFIT_PYTHON=ON", python).check_returncode()
    if failure := first_failure():
        sys.exit(f"{failure} fails with nothing taken out")
    missed = 0
    for name, file, present, absent in PARTS:
        if not wanted or name in wanted:
            path = COPY / f"src/{file}.c"
            text = path.read_text()
            if present not in text:
                sys.exit(f"{path} no longer has {present!r}")
            path.write_text(text.replace(present, absent))
            failure = first_failure()
            path.write_text(text)
            print(f"{name:28}{failure or 'NO TEST FAILS'}", flush=True)
            missed += not failure
    return missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
