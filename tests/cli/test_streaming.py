"""Input that is longer than what the command keeps in memory."""

import gzip
import random
import resource
import subprocess

import pytest

# With weights, the command keeps 2.1 million rows.
COPIES = 750
GIVEN = "--weights w --bandwidth 4 --intervals none"


def block(seed):
    rng = random.Random(seed)
    xs = [rng.randrange(1000) / 10 for _ in range(3000)]
    return "".join(f"{x},{(x - 50) ** 2 + rng.gauss(0, 9):.0f},{rng.randrange(3)}\n" for x in xs)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A long file, and a short one that has the same fit: copies act as weights."""
    folder = tmp_path_factory.mktemp("long")
    tail = "-3,2800,1\n200,NA,1\n" + block(2)
    (folder / "long.csv").write_text("x,y,w\n" + block(1) * COPIES + tail)
    heavy = block(1).replace(",1\n", f",{COPIES}\n").replace(",2\n", f",{2 * COPIES}\n")
    (folder / "short.csv").write_text("x,y,w\n" + heavy + tail)
    return folder / "long.csv", folder / "short.csv"


def same(values):
    return pytest.approx(values, abs=3e-6)  # 1e-9 of the range of y


def peak_megabytes(cli, *words):
    """Read while it is still writing: the peak of a finished child starts from our own size."""
    argv = cli.argv([*words, "--grid 5000 -q"])
    with subprocess.Popen(argv, cwd=cli.folder, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        process.stdout.read()
    assert process.returncode == 0
    return peak / 1000


@pytest.mark.parametrize("method", ["", "--kernel gaussian --deriv 1", "--degree 7 --grid 9"])
def test_a_long_file_gives_the_fit_of_all_its_rows(cli, files, method):
    long, short = files
    result = cli.json(f"fit {long}", GIVEN, method)
    expected = cli.json(f"fit {short}", GIVEN, method)["fit"]
    assert [row["x"] for row in result["fit"]] == [row["x"] for row in expected]
    assert [row["estimate"] for row in result["fit"]] == same([row["estimate"] for row in expected])
    assert result["summary"]["rows"] + result["summary"]["dropped"] == 3000 * (COPIES + 1) + 2


def test_memory_does_not_grow_with_the_input(cli, files):
    once, thrice = (peak_megabytes(cli, "fit", f"{files[0]} " * n, GIVEN) for n in (1, 3))
    assert thrice < once + 20  # holding the rows would take 108 more


def test_any_form_of_a_file_can_be_read_again(cli, files):
    long = files[0]
    expected = cli.rows(f"fit {long}", GIVEN, "--threads 1")
    assert cli.rows("fit", cli.write(gzip.compress(long.read_bytes(), 1)), GIVEN) == expected
    assert cli.rows(f"fit {long} --encoding latin1", GIVEN) == expected
    with long.open("rb") as redirected:
        assert cli.rows("fit", GIVEN, stdin=redirected) == expected


def test_a_pipe_is_streamed_on_request(cli, files):
    long, short = files
    words = f"{GIVEN} --at 10,50.5"
    streamed = cli.column("estimate", "fit --stream", words, input=long.read_bytes())
    assert streamed == same(cli.column("estimate", f"fit {short}", words))
    assert "--at" in cli.refusal("fit --stream", GIVEN, input=short.read_bytes(), status=2)


def test_stream_selects_a_bandwidth_and_gives_intervals(cli, files):
    for row in cli.json(f"fit {files[0]} --weights w --stream --at 20,50,70")["fit"]:
        assert row["lower"] <= row["estimate"] <= row["upper"]
        assert row["estimate"] == pytest.approx((row["x"] - 50) ** 2, abs=25)


@pytest.mark.parametrize("by", ["g", "g,w"])
def test_streamed_groups_are_those_in_memory(cli, files, by):
    """Labels keep turning up after the rows that are kept: a large group, and many small ones."""
    text = "".join(
        block(seed).replace("\n", f",{label}\n") * copies
        for seed, label, copies in [(1, "a", 400), (2, "b", 150), (3, "late", 9), (1, "a", 9)]
    )
    small = "".join(f"{i % 11},{i % 7},1,s{i % 50}\n" for i in range(1000))
    words = f"fit {cli.write('x,y,w,g' + chr(10) + text + small)} {GIVEN} --grid 4 --by {by}"
    streamed, expected = cli.json(words, "--stream"), cli.json(words)
    assert streamed["summary"] == expected["summary"]
    assert streamed["notices"] == expected["notices"]
    estimates = [[row.pop("estimate") for row in each["fit"]] for each in (streamed, expected)]
    assert estimates[0] == same(estimates[1])
    assert streamed["fit"] == expected["fit"]


def test_streamed_groups_take_bounded_memory_and_can_be_drawn(cli, files):
    words = "-x x -y y --by w --stream --bandwidth 4 --intervals none"
    once, thrice = (peak_megabytes(cli, "fit", f"{files[0]} " * n, words) for n in (1, 3))
    assert thrice < once + 20
    cli.run(f"fit {files[0]}", words, "--plot groups.svg")
    assert (cli.folder / "groups.svg").stat().st_size


def test_a_bad_row_far_down_is_placed(cli, files):
    more = cli.write("x,y,w\n1,2,1\n\n1,2,-1\n")
    assert "d.csv, line 4" in cli.refusal(f"fit {files[0]}", more, GIVEN)


@pytest.mark.parametrize(
    "option", ["--span 0.3", "--cluster w", "--at data", "--robust 2", "--append"]
)
def test_stream_refuses_what_needs_all_rows(cli, files, option):
    message = cli.refusal(f"fit {files[1]} -x x -y y --stream", option, status=2)
    assert option.split()[0].strip("-") in message


def test_a_job_that_needs_more_memory_says_so(cli, files):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (30 << 20, 30 << 20))

    message = cli.refusal(f"fit {files[0]} --span 0.3", preexec_fn=limit)
    assert "needs all rows" in message


@pytest.fixture(scope="module")
def many_labels(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    path.write_text("x,y,g\n" + "".join(f"{i % 97},{i % 7},label{i}\n" for i in range(600_000)))
    return path


@pytest.mark.parametrize("megabytes", range(16, 48, 4))
def test_labels_that_outgrow_memory_leave_a_message_and_no_file(cli, many_labels, megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))

    before = set(cli.folder.iterdir())
    message = cli.refusal(f"fit {many_labels} --cluster g --threads 1 -o out.csv", preexec_fn=limit)
    assert message.startswith("nearfit: out of memory")
    assert set(cli.folder.iterdir()) == before
