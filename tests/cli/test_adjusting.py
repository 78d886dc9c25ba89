"""Controls, contrasts and shapes from the command, against the Python package."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import nearfit

XY = "d.csv -x age -y pay"


@pytest.fixture
def rows(cli):
    rng, n = np.random.default_rng(1), 600
    d = pd.DataFrame({"age": rng.uniform(20, 60, n), "z": rng.normal(size=n)})
    d["region"] = rng.choice(["west", "north", "east"], n)
    d["firm"] = [f"f{i}" for i in rng.integers(30, size=n)]
    d["year"] = rng.integers(2000, 2020, n)
    d["dose"] = rng.choice([10, 9, 100], n)
    d["day"] = pd.Timestamp("2000-01-01") + pd.to_timedelta(np.round(d.age * 50), "D")
    d["pay"] = 9 - ((d.age - 45) / 15) ** 2 + d.z + (d.region == "west") + rng.normal(size=n)
    d.loc[3, "region"] = d.loc[5, "firm"] = None
    d.to_csv(cli.folder / "d.csv", index=False)
    return d


def table(cli, *words):
    return pd.read_csv(io.BytesIO(cli.run(*words).stdout))


def assert_same(got, want, names=("estimate", "se", "lower", "upper")):
    for name in names:
        assert np.ravel(got[name]) == pytest.approx(np.ravel(want[name]), rel=1e-7), name


def test_a_fit_takes_factors_effects_and_two_way_clusters(cli, rows):
    words = "fit", XY, "--covariates z,region --absorb firm --cluster firm,year"
    want = nearfit.fit(
        "age", "pay", data=rows, covariates=["z", "region"], absorb="firm", cluster=["firm", "year"]
    )
    assert_same(table(cli, *words), want.tables["fit"])
    got = table(cli, *words, "--table coefficients")
    assert list(got.term) == ["z", "region[north]", "region[west]"]
    assert_same(got, want.tables["coefficients"])
    assert cli.json(*words)["summary"]["dropped"] == 2


@pytest.mark.parametrize(
    "words", ["--absorb year,firm", "--cluster year,firm", "--cluster firm", "--covariates region"]
)
def test_a_missing_label_drops_its_row(cli, rows, words):
    assert cli.json("fit", XY, words)["summary"]["dropped"] == 1


def test_coefficients_are_shown_once(cli, rows):
    words = "fit", XY, "--covariates region"
    assert re.search(r"^region\[west\] +[01]\.\d", cli.run(*words).stderr, re.M)
    for more in ("--quiet", "--format table", "--table coefficients"):
        assert "region[west]" not in cli.run(*words, more).stderr


@pytest.mark.parametrize("by", ["", "--by dose"])
def test_per_leaves_coefficients_alone(cli, rows, by):
    words = "fit d.csv -x day -y pay --covariates z --deriv 1 --table coefficients", by
    assert cli.rows(*words, "--per year") == cli.rows(*words)


def test_appended_parts_add_up_to_y(cli, rows):
    got = table(cli, "fit", XY, "--covariates z,region --by dose --append")
    assert list(np.flatnonzero(got.residual.isna())) == [3]
    got = got.drop(3)
    assert list(got.estimate + got.offset + got.residual) == pytest.approx(list(got.pay))


def test_each_group_has_its_coefficients(cli, rows):
    got = table(cli, "fit", XY, "--covariates z,region --by dose --table coefficients")
    want = nearfit.fit("age", "pay", data=rows[rows.dose == 9], covariates=["z", "region"])
    assert_same(got[got.dose == 9], want.tables["coefficients"])


def test_rd_takes_factors(cli, rows):
    got = table(cli, "rd", XY, "--cutoff 40 --covariates region,z --table covariates")
    assert list(got.term) == ["region[north]", "region[west]", "z"]
    assert list(got.coefficient) == pytest.approx([0, 1, 1], abs=0.5)


def test_what_is_no_factor(cli, rows):
    rows["name"] = [f"person {chr(97 + i % 26) * (1 + i // 26)}" for i in rows.index]
    rows["typo"] = ["oops", *rows.z[1:]]
    rows["flag"] = np.where(rows.z > 0, "TRUE", "FALSE")
    rows.to_csv(cli.folder / "d.csv", index=False)
    assert re.search("600 levels.*--absorb", cli.refusal("fit", XY, "--covariates name"))
    assert "--absorb" in cli.refusal("rd", XY, "--cutoff 40 --covariates name")
    assert '"oops" is not a number' in cli.refusal("fit", XY, "--covariates typo")
    assert "is a date" in cli.refusal("fit", XY, "--covariates day")
    assert list(table(cli, "fit", XY, "--covariates flag --table coefficients").term) == ["flag"]


@pytest.mark.parametrize(
    ("by", "baseline", "others"), [("dose", "9", [10, 100]), ("region", "east", ["north", "west"])]
)
def test_groups_are_compared_with_the_least_label(cli, rows, by, baseline, others):
    words = "contrast", XY, "--covariates z --grid 4 --by", by
    want = nearfit.contrast("age", "pay", data=rows, by=by, covariates="z", grid=4)
    got, summary = table(cli, *words), cli.json(*words)["summary"]
    assert list(got[by]) == list(np.repeat(others, 4))
    assert_same(got, want.tables["contrast"], ["estimate", "lower", "band_upper"])
    assert summary["baseline"] == baseline
    assert summary["p_value"] == pytest.approx(want.p_value)


def test_groups_of_several_columns_sort_by_the_first(cli, rows):
    result = cli.json("contrast", XY, "--by region,dose --at 40")
    assert result["summary"]["baseline"] == "east, 9"
    groups = [(row["region"], row["dose"]) for row in result["contrast"]]
    assert groups[:3] == [("east", "10"), ("east", "100"), ("north", "9")]


def test_a_reference_is_a_date_for_each_group(cli, rows):
    result = cli.json(
        "contrast d.csv -x day -y pay --by dose --measure ratio",
        "--reference 2005-01-01 --at 2005-01-01",
    )
    assert [row["reference"] for row in result["summary"]] == ["2005-01-01"] * 3
    assert [(row["day"], row["estimate"]) for row in result["contrast"]] == [("2005-01-01", 1)] * 3


def test_a_contrast_needs_something_to_compare(cli, rows):
    assert "or a reference" in cli.refusal("contrast", XY, status=2)


def test_a_peak_is_a_date_and_only_the_slope_is_per_year(cli, rows):
    words = "shape d.csv -x day -y pay"
    daily, yearly = cli.json(words), cli.json(words, "--per year")
    assert daily["curve"] == yearly["curve"]
    (daily,), (yearly,) = daily["shape"], yearly["shape"]
    assert re.fullmatch(r"200[56]-\d\d-\d\d", daily["peak"])
    assert daily["peak_lower"] < daily["peak"] < daily["peak_upper"]
    for name in ("average_slope", "average_slope_se"):
        assert yearly[name] == pytest.approx(365.2425 * daily[name])


def test_each_response_has_a_row_of_shape(cli, rows):
    got = table(cli, "shape d.csv -x age -y pay,z --absorb firm --null linear")
    want = nearfit.shape("age", ["pay", "z"], data=rows, absorb="firm", null="linear")
    assert list(got.response) == ["pay", "z"]
    assert_same(got, want.tables["shape"], got.columns[1:])


def test_shapes_of_groups_of_which_one_fails(cli, rows):
    rows.loc[0, "dose"] = 1
    rows.to_csv(cli.folder / "d.csv", index=False)
    words = "shape d.csv -x age -y pay,z --by dose"
    assert list(table(cli, words).response) == ["pay", "z"] * 3
    assert 'group "1" has no result' in cli.run(words).stderr
    assert "one response" in cli.refusal(words, "--plot p.svg")


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("a:c", ["a", "b", "c"]),
        ("4:", ["c", "a:b"]),
        ("a:b", ["a:b"]),
        ("c:a:b,2", ["c", "a:b", "a"]),
    ],
)
def test_ranges_of_columns(cli, asked, names):
    values = np.random.default_rng(2).normal(size=(40, 5))
    pd.DataFrame(values, columns=["t", "a", "b", "c", "a:b"]).to_csv(
        cli.folder / "d.csv", index=False
    )
    assert list(table(cli, "shape d.csv -y", asked).response) == names
    assert "backwards" in cli.refusal("shape d.csv -y c:a", status=2)
    assert 'no column "a:q"' in cli.refusal("shape d.csv -y a:q", status=2)


def test_the_summary_cuts_a_long_list_of_responses_short(cli):
    values = np.random.default_rng(3).normal(size=(40, 301))
    pd.DataFrame(values).add_prefix("g").to_csv(cli.folder / "d.csv", index=False)
    result = cli.json("shape d.csv -y 2:")
    assert result["summary"]["y"] == "g1, ..., g300 (300 columns)"
    assert len(result["shape"]) == 300


@pytest.mark.parametrize(
    "words",
    [
        "contrast --by dose",
        "contrast --by firm --at 40",
        "contrast --reference 30 --measure ratio --by dose",
        "shape",
        "shape --by dose",
        "fit --covariates region --by dose",
    ],
)
def test_pictures(cli, rows, words):
    cli.run(words, XY, "--plot p.png")
    assert (cli.folder / "p.png").read_bytes().startswith(b"\x89PNG")


def test_an_adjusted_picture_does_not_show_the_rows(cli, rows):
    def marks(*words):
        cli.run("fit", XY, *words, "--plot p.svg")
        return (cli.folder / "p.svg").read_text().count("<path")

    assert marks("--covariates z") < len(rows) / 2 < marks()
