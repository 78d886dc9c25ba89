"""Runs nearfit beside its rivals, and writes the results into docs/performance.md."""

import argparse
import fnmatch
import importlib
import pkgutil
import sys
import warnings
from functools import partial

import bench.topics
from bench.harness import report
from bench.harness.peers import ROOT, install_peers

TOPICS = [module.name for module in pkgutil.iter_modules(bench.topics.__path__)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "chosen",
        nargs="*",
        metavar="TOPIC[:CASE]",
        help=f"what to run (default: all); CASE may hold wildcards. Topics: {', '.join(TOPICS)}",
    )
    parser.add_argument("--list", action="store_true", help="name the cases, and run nothing")
    parser.add_argument("--no-save", action="store_true", help="only print the results")
    parser.add_argument("--no-page", action="store_true", help="save them, but leave the docs")
    parser.add_argument("--page", action="store_true", help="only rewrite the docs")
    arguments = parser.parse_args()
    for choice in arguments.chosen:
        if choice.partition(":")[0] not in TOPICS:
            parser.error(f"{choice} names none of the topics: {', '.join(TOPICS)}")
    return arguments


def run(choice: str, arguments: argparse.Namespace) -> bool:
    """False if nearfit's own side failed."""
    topic, _, pattern = choice.partition(":")
    module = importlib.import_module(f"bench.topics.{topic}")
    cases = [case for case in module.CASES if fnmatch.fnmatch(case.name, pattern or "*")]
    if not cases:
        sys.exit(f"{choice} matches no case; --list names them")
    succeeded = True
    for case in cases:
        print(f"{topic}:{case.name}  {case.work}", flush=True)
        if arguments.list:
            continue
        record = case.measure()
        succeeded &= "seconds" in record["sides"][0]
        for label, *cells in map(partial(report.side_cells, record), record["sides"]):
            print(f"    {label:32}", *(f"{cell:>10}" for cell in cells), flush=True)
        if not arguments.no_save:
            names = [each.name for each in module.CASES]
            report.save(topic, module.__doc__ or topic, names, {case.name: record})
    return succeeded


def main() -> int:
    arguments = parse_arguments()
    sys.path.insert(0, str(ROOT / "python"))
    warnings.simplefilter("ignore")
    install_peers()
    outcomes = [] if arguments.page else [run(c, arguments) for c in arguments.chosen or TOPICS]
    if not (arguments.list or arguments.no_save or arguments.no_page):
        report.write_page()
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
