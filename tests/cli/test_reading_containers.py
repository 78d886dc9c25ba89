"""Files that are not plain UTF-8: gzip, other encodings, and formats that need another program."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FIRST, SECOND = gzip.compress(b"x,y\n1,2\n"), gzip.compress(b"3,4\n")
FRAME = pd.DataFrame(
    {"the day": pd.date_range("2020-01-30", periods=4), "y": [0.1, None, 1 / 3, 1e-7]}
)
FIT = ["-x", "the day", "--span", "1", "--at", "data", "--intervals", "none"]


@pytest.mark.parametrize(
    "content",
    [
        FIRST + SECOND,
        FIRST + SECOND + bytes(512),
        FIRST + bytes(100_000) + SECOND,
        FIRST + gzip.compress(b"") + SECOND,
    ],
    ids=["joined", "padded", "padding between", "an empty member"],
)
def test_every_gzip_member_is_read(cli, content):
    assert cli.echo(content) == [("1", 2), ("3", 4)]


@pytest.mark.parametrize(
    "rest", [b"3,4\n", b"\x1f", b"?" + SECOND[1:], bytes(2) + SECOND[2:], SECOND[:-1], b"\0\n"]
)
def test_other_bytes_after_a_gzip_member_are_an_error(cli, rest):
    assert "gzip" in cli.refusal("fit", cli.write(FIRST + rest))
    assert "gzip" in cli.refusal("fit", input=FIRST + rest)


@pytest.mark.parametrize(
    ("encoding", "label"), [("cp1258", "Hanoi"), ("cp1255", "שלום"), ("shift_jisx0213", "か")]
)
def test_the_last_letter_survives_conversion(cli, encoding, label):
    name = cli.write(f"x,y,g\n1,2,{label}\n3,4,{label}".encode(encoding))
    rows = cli.rows("fit", name, "--span 1 --append --intervals none --encoding", encoding)
    assert [row["g"] for row in rows] == [label, label]


def test_half_a_character_is_an_error(cli):
    assert "not valid" in cli.refusal("fit", cli.write("x,y\n1,2\n3,4".encode("utf-16")[:-1]))


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("d.csv", FRAME.to_csv(index=False))


def write_tar(path):
    FRAME.to_csv(path.with_name("d.csv"), index=False)
    with tarfile.open(path, "w:gz") as archive:
        archive.add(path.with_name("d.csv"), "d.csv")


def write_rds(path):
    FRAME.to_csv(path.with_name("d.csv"), index=False)
    code = "saveRDS(read.csv('d.csv', check.names = FALSE), commandArgs(TRUE))"
    subprocess.run(["Rscript", "-e", code, path], cwd=path.parent, check=True)


def packer(module):
    return lambda path: path.write_bytes(module.compress(FRAME.to_csv(index=False).encode()))


@pytest.mark.parametrize(
    ("ending", "write", "what"),
    [
        ("xlsx", lambda path: FRAME.to_excel(path, index=False, startrow=2), "Excel workbook"),
        ("parquet", lambda path: FRAME.set_index("the day").to_parquet(path), "Parquet"),
        ("feather", FRAME.to_feather, "Feather"),
        ("rds", write_rds, "R data"),
        ("zip", write_zip, "zip archive"),
        ("tgz", write_tar, "tar archive"),
        ("xz", packer(lzma), "xz"),
        ("bz2", packer(bz2), "bzip2"),
    ],
)
def test_the_command_in_the_message_pipes_the_file_in(cli, ending, write, what):
    name = f"Ann's $data.{ending}"
    write(cli.folder / name)
    message = cli.refusal("fit", [name], FIT)
    assert what in message
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = message.split("pipe it in: ")[1]
    piped = subprocess.check_output(
        command, shell=True, cwd=cli.folder, env=os.environ | {"PATH": path}
    )
    expected = cli.run("fit", cli.write(FRAME.to_csv(index=False)), FIT).stdout
    pd.testing.assert_frame_equal(*(pd.read_csv(io.BytesIO(text)) for text in (piped, expected)))


def test_a_file_of_targets_is_piped_in_too(cli):
    FRAME.to_parquet(cli.folder / "at.parquet")
    assert cli.refusal("fit co2.csv --at=@at.parquet").endswith("fit co2.csv --at=@-\n")


def test_other_binary_files_are_named(cli):
    np.save(cli.folder / "d.npy", np.eye(3))
    assert "NumPy" in cli.refusal("fit d.npy")
    assert "pickle" in cli.refusal("fit", cli.write(pickle.dumps(FRAME)))
    database = sqlite3.connect(cli.folder / "d.db")
    database.execute("create table d (x, y)")
    database.close()
    assert "SQLite" in cli.refusal("fit d.db")
    cli.run("fit engel.csv --plot p.pdf")
    assert "PDF" in cli.refusal("fit p.pdf")
    assert "binary" in cli.refusal("fit", cli.path)
    assert "binary" in cli.refusal("fit", cli.write(np.linspace(0, 1, 5000).tobytes()))


@pytest.mark.parametrize("seed", range(10))
def test_random_bytes_are_called_binary(cli, seed):
    assert "binary" in cli.refusal("fit", cli.write(random.Random(seed).randbytes(300 << seed)))
