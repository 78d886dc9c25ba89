import math

import pytest


@pytest.mark.parametrize(("per", "curvature"), [("", 0.5), ("--per 2d", 2)])
def test_along_times_the_curvature_is_per_day_or_per(cli, per, curvature):
    rows = [
        (f"2020-01-{1 + i // 24:02}T{i % 24:02}:00", i / 24, math.sin(i * i)) for i in range(240)
    ]
    cli.write("time,days,y\n" + "".join(f"{time},{days},{y}\n" for time, days, y in rows))
    words = "fit d.csv -y y --grid 3 --bias bounded --span 0.3"
    plain = cli.column("max_bias", words, "-x days --curvature 0.5")
    timed = cli.json(words, f"-x time --curvature {curvature} {per}")
    assert [row["max_bias"] for row in timed["fit"]] == pytest.approx(plain)
    assert timed["summary"]["curvature"] == pytest.approx(curvature)
