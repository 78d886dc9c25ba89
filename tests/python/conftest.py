import numpy as np
import pytest


@pytest.fixture
def wave():
    """Unsorted x and a noisy y."""
    random = np.random.default_rng(7)
    x = random.random(400)
    return x, np.sin(6 * x) + 0.2 * random.standard_normal(len(x))
