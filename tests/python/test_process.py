"""The GIL, signals, forks and memory."""

import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

import nearfit

X = np.random.default_rng(5).random(300_000)
Y = np.sin(6 * X) + np.random.default_rng(6).normal(0, 0.3, len(X))


def threaded_fit(span=0.1):
    return nearfit.fit(X, Y, span=span, at="data", intervals="none", threads=2).estimate


def test_other_threads_run_during_a_fit():
    may_run, ran = threading.Event(), []
    other = threading.Thread(target=lambda: may_run.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a released GIL lets the other thread in
    try:
        other.start()
        may_run.set()
        for _ in range(50):
            if not ran:
                nearfit._core.call("fit", {"x": X, "y": Y}, {"span": 0.1, "threads": 1})
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_concurrent_fits_do_not_disturb_each_other():
    spans = [0.01, 0.1, 0.3, 0.9]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(threaded_fit, spans)), list(map(threaded_fit, spans)))


def test_threads_may_share_a_fit_and_an_accumulator():
    options = {"bandwidth": 0.1, "grid": 5, "intervals": "none"}
    fit, sums = nearfit.fit(X, Y, **options), nearfit.Accumulator(**options)
    places, pieces = np.linspace(0.1, 0.9, 64)[:, None], np.split(np.arange(len(X)), 100)
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(fit, places)), list(map(fit, places)))
        list(pool.map(lambda rows: sums.add(X[rows], Y[rows]), pieces))
        while sums.end_pass():
            list(pool.map(lambda rows: sums.add(X[rows], Y[rows]), pieces))
    assert sums.finish().estimate == pytest.approx(fit.estimate, abs=1e-9)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer signals")
def test_an_interrupt_stops_a_job_that_would_take_hours():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            nearfit.theory.simulate(rows=10**6, replications=10**5)
    finally:
        signal.signal(signal.SIGALRM, previous)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit_after_its_parent():
    expected = threaded_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(threaded_fit).get(timeout=120), expected)


def test_calls_leak_nothing(wave):
    x, y = wave

    def work(calls):
        for _ in range(calls):
            nearfit.fit(x, y.astype("f4"), span=0.3, at="data", intervals="none")
            with pytest.raises(nearfit.OptionError):
                nearfit.fit(x, y[::-1], at=x, span=0.3, neighbors=5)
        return psutil.Process().memory_info().rss, sys.getrefcount(x)

    (memory, references), (memory_after, references_after) = work(200), work(2000)
    assert references_after == references
    assert memory_after - memory < 2000 * x.nbytes / 4
