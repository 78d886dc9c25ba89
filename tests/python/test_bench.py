"""The benchmark measures and reports what it says it does."""

import json
import sys

import numpy as np
import pytest

from bench.harness import Case, Command, Data, Python, report

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")


def test_each_side_has_its_own_error_memory_and_failure():
    case = Case(
        "case",
        "work",
        lambda: Data(x=np.arange(3.0)),
        Python("ours", lambda d: (np.ones(5_000_000), d.x + 0.25), lambda result: result[1]),
        [Python("broken", lambda d: 1 / 0), Command("failing", "false")],
        exact=lambda d: ([2], [2.0]),
    )
    ours, broken, failing = case.measure()["sides"]
    assert ours["error"] == 0.25
    assert ours["bytes"] == pytest.approx(40e6, rel=0.2)
    assert "ZeroDivisionError" in broken["failure"]
    assert "seconds" not in failing


def record(rival_seconds):
    sides = [("nearfit", "ours", 0.002), ("other", "rival", rival_seconds)]
    keys = ["label", "role", "seconds"]
    return {"work": "w", "sides": [dict(zip(keys, side, strict=True), bytes=0) for side in sides]}


def test_a_subset_merges_and_a_lost_row_is_marked(tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    parts = [f"{report.begin(part)}\nstale\n{report.END}" for part in ("summary", "results")]
    page.write_text("\n".join(["before", parts[0], "between", parts[1], "after\n"]))
    for name, path in [("RESULTS", tmp_path), ("PAGE", page), ("CHART", tmp_path / "chart.svg")]:
        monkeypatch.setattr(report, name, path)
    report.save("topic", "Title.", ["a", "gone"], {"a": record(0.008), "gone": record(1)})
    report.save("topic", "Title.", ["b", "a"], {"b": record(0.001)})
    assert list(json.loads((tmp_path / "topic.json").read_text())["cases"]) == ["b", "a"]
    report.write_page()
    text = page.read_text()
    assert text.startswith("before\n")
    assert text.endswith("\nafter\n")
    assert "stale" not in text
    summary, results = text.split("\nbetween\n")
    assert "| Title | 0.50× | 4.0× | w | other |" in summary
    assert "- Title: w. other takes 0.50× as long." in summary
    assert "| other | 0.50× **lost** |" in results
    assert "| other | 4.0× |" in results
