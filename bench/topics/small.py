"""Estimates on small inputs.

The same calls, where the cost of a call counts as much as the arithmetic.
"""

from bench.topics.headline import even, gaussian, lines, parabolas, plug_in

SIZES = [100, 1000, 10_000]

CASES = [
    # The bandwidth shrinks as a selector's would.
    *(gaussian(rows, round(0.1 * rows**-0.2, 3)) for rows in SIZES),
    *(case(rows) for case in (lines, parabolas, plug_in) for rows in SIZES),
    *(even(rows, 51) for rows in SIZES),
    even(10_000, 1001),
]
