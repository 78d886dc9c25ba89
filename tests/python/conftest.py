import io

import numpy as np
import pytest
from real_data import csv_of


@pytest.fixture
def wave():
    """Unsorted x and a noisy y."""
    random = np.random.default_rng(7)
    x = random.random(400)
    return x, np.sin(6 * x) + 0.2 * random.standard_normal(len(x))


@pytest.fixture
def real_data():
    """Reads a public data set by name into a data frame, or skips the test."""

    def read(name):
        pandas = pytest.importorskip("pandas")
        text = csv_of(name)
        if text is None:
            pytest.skip(f"the data set {name} is absent")
        return pandas.read_csv(io.StringIO(text))

    return read
