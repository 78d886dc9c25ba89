"""The saved measurements as tables and a chart."""

import json
import os
import platform
import re
from pathlib import Path
from typing import Any

from bench.harness.peers import ROOT

Record = dict[str, Any]

RESULTS = ROOT / "bench/results"
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"
BEGIN, END = "<!-- python -m bench writes from here -->", "<!-- to here -->"
FIRST_TOPICS = ["headline", "small"]


def save(topic: str, about: str, names: list[str], measured: dict[str, Record]) -> None:
    """Merges new measurements with the saved ones of the cases that still exist."""
    path = RESULTS / f"{topic}.json"
    cases = (json.loads(path.read_text())["cases"] if path.exists() else {}) | measured
    kept = {name: cases[name] for name in names if name in cases}
    record = {"about": about, "machine": _machine(), "cases": kept}
    path.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def write_page() -> None:
    """Replaces the generated part of docs/performance.md, and its chart."""
    paths = sorted(RESULTS.glob("*.json"), key=lambda path: _rank(path.stem))
    topics = [json.loads(path.read_text()) for path in paths]
    machines = " and ".join(sorted({topic["machine"] for topic in topics}))
    parts = [f"Measured on {machines}.", f"![Speed against the fastest rival]({CHART.name})"]
    for topic in topics:
        title, _, notes = topic["about"].partition("\n")
        rows = [row for case in topic["cases"].values() for row in table_rows(case)]
        parts += [f"### {title.rstrip('.')}", notes.strip(), _markdown(rows)]
    before, _, rest = PAGE.read_text().partition(BEGIN)
    body = "\n\n".join(filter(None, [BEGIN, *parts, END]))
    PAGE.write_text(before + body + rest.partition(END)[2])
    _draw(topics)


HEADINGS = ["work", "side", "time", "÷ nearfit's", "peak memory", "error"]


def table_rows(case: Record) -> list[list[str]]:
    """A row for each side. A rival that beats nearfit is marked."""
    ours = case["sides"][0].get("seconds")
    rows: list[list[str]] = []
    for side in case["sides"]:
        cells = [side.get("failure", ""), "", "", ""]
        if "seconds" in side:
            ratio = _ratio(side["seconds"] / ours) if ours and side["role"] != "ours" else ""
            if ours and side["role"] == "rival" and side["seconds"] < ours:
                ratio += " **lost**"
            error = f"{side['error']:.0e}" if "error" in side else ""
            cells = [_time(side["seconds"]), ratio, f"{side['bytes'] / 1e6:,.0f} MB", error]
        rows.append(["" if rows else case["work"], side["label"], *cells])
    return rows


def _rank(topic: str) -> tuple[int, str]:
    return [*FIRST_TOPICS, topic].index(topic), topic


def _machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else platform.machine()}"


def _figures(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}" if number < 1e6 else f"{number:,.0f}"


def _time(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_figures(seconds * scale)} {unit}"


def _ratio(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 1 else f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×"


def _markdown(rows: list[list[str]]) -> str:
    lines = [HEADINGS, ["---", "---", "--:", "--:", "--:", "--:"], *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '/') for c in line)} |" for line in lines)


def _against_fastest(case: Record) -> tuple[str, str, float] | None:
    ours, *others = case["sides"]
    rivals = [side for side in others if side["role"] == "rival" and "seconds" in side]
    if not rivals or "seconds" not in ours:
        return None
    fastest = min(rivals, key=lambda side: side["seconds"])
    return case["work"], fastest["label"], fastest["seconds"] / ours["seconds"]


def _draw(topics: list[Record]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    bars: list[tuple[str, str, float]] = []
    for topic in topics:
        if ranked := [bar for bar in map(_against_fastest, topic["cases"].values()) if bar]:
            bars += [(topic["about"].partition("\n")[0].rstrip("."), "", 1), *ranked]
    works, rivals, ratios = zip(*bars, strict=True)
    style = {"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "nearfit"}
    with matplotlib.rc_context(style):
        figure = Figure((10, 0.7 + 0.19 * len(bars)), layout="constrained")
        ax = figure.subplots()
        colours = ["#0072b2" if ratio >= 1 else "#d55e00" for ratio in ratios]
        ax.barh(range(len(bars)), [ratio - 1 for ratio in ratios], left=1, color=colours)
        ax.set_xscale("log")
        ax.set_xlim(min(0.9, 0.8 * min(ratios)), 30 * max(ratios))
        ax.set_ylim(len(bars), -1)
        ax.set_yticks(range(len(bars)), works)
        for row, label in enumerate(ax.get_yticklabels()):
            if rivals[row]:
                text = f" {_ratio(ratios[row])} {rivals[row]}"
                ax.text(max(1, ratios[row]), row, text, verticalalignment="center")
            else:
                label.set_fontweight("bold")
        ax.axvline(1, color="black", linewidth=0.8)
        ax.xaxis.set_major_formatter("{x:,g}×")
        ax.set_xlabel("the fastest rival's time ÷ nearfit's")
        ax.tick_params(axis="y", length=0)
        ax.spines[["top", "right", "left"]].set_visible(False)
        figure.savefig(CHART, metadata={"Date": None})
