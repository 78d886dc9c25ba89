"""What a topic needs to describe its cases."""

from bench.harness.cases import Case, Data, count, curve, sample
from bench.harness.exact import local_fit
from bench.harness.sides import Command, Python, R

__all__ = ["Case", "Command", "Data", "Python", "R", "count", "curve", "local_fit", "sample"]
