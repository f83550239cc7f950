"""Times `flowsim fit` against SciPy, and `flowsim arrivals` against pandas.

    pip install scipy pandas
    cargo build --release
    python benches/data.py fit
    python benches/data.py arrivals

The two sides take turns, and their answers must agree. flowsim is timed as a whole process;
Python is timed without its start and its imports.
"""

import argparse
import csv
import io
import statistics
import subprocess
import tempfile
import time
import tomllib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

FLOWSIM = Path(__file__).parent.parent / "target" / "release" / "flowsim"
RESAMPLES = 99
MOST_IN_RESAMPLE = 2000

# flowsim also fits erlang, erlang+shift and pert, for which SciPy has no ready fit.
FORMS: dict[str, tuple[Any, dict[str, float]]] = {
    "exp": (stats.expon, {"floc": 0}),
    "gamma": (stats.gamma, {"floc": 0}),
    "weibull": (stats.weibull_min, {"floc": 0}),
    "lognormal": (stats.lognorm, {"floc": 0}),
    "exp+shift": (stats.expon, {}),
    "gamma+shift": (stats.gamma, {}),
    "weibull+shift": (stats.weibull_min, {}),
    "lognormal+shift": (stats.lognorm, {}),
    "normal": (stats.norm, {}),
    "uniform": (stats.uniform, {}),
    "tri": (stats.triang, {}),
    "beta": (stats.beta, {}),
}


def flowsim(*arguments: object) -> str:
    command = [str(FLOWSIM), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def scipy_fit(path: Path) -> dict[str, float]:
    """The AIC of each form, after fitting it and each of its resamples."""
    values = np.loadtxt(path)
    random = np.random.default_rng(1)
    aics = {}
    for name, (family, fixed) in FORMS.items():
        fitted = family.fit(values, **fixed)
        stats.kstest(values, family.cdf, fitted, method="asymp")
        for _ in range(RESAMPLES):
            size = min(len(values), MOST_IN_RESAMPLE)
            drawn = family.rvs(*fitted, size=size, random_state=random)
            stats.kstest(drawn, family.cdf, family.fit(drawn, **fixed), method="asymp")
        aics[name] = 2 * (len(fitted) - len(fixed) + family.nnlf(fitted, values))
    return aics


def pandas_rates(path: Path) -> list[float]:
    times = pd.read_csv(path, usecols=["arrived"], parse_dates=["arrived"])["arrived"]
    counts = times.dt.hour.value_counts().sort_index()
    return list(counts / times.dt.normalize().nunique())


def race(
    ours: Callable[[], str], peer: str, theirs: Callable[[], Any], rounds: int
) -> tuple[str, Any]:
    """Prints the median times and their ratio, and returns each side's last answer."""
    our_times, their_times = [], []
    for _ in range(rounds):
        start = time.perf_counter()
        our_answer = ours()
        middle = time.perf_counter()
        their_answer = theirs()
        our_times.append(middle - start)
        their_times.append(time.perf_counter() - middle)
    our_time, their_time = map(statistics.median, (our_times, their_times))
    ratio = their_time / our_time
    print(f"flowsim {our_time:.2f} s, {peer} {their_time:.2f} s: ratio {ratio:.1f}")
    return our_answer, their_answer


def time_fit(path: Path, size: int, rounds: int) -> None:
    np.savetxt(path, 10 + np.random.default_rng(1).gamma(2.5, 4, size))
    printed, aics = race(
        lambda: flowsim("fit", path, "--resamples", RESAMPLES),
        "SciPy",
        lambda: scipy_fit(path),
        rounds,
    )
    best = next(csv.DictReader(io.StringIO(printed)))
    assert abs(float(best["aic"]) - aics[best["distribution"]]) < 0.1, (best, aics)


def time_arrivals(path: Path, size: int, rounds: int) -> None:
    seconds = np.sort(np.random.default_rng(1).integers(0, 364 * 86400, size))
    times = np.datetime64("2025-01-06T00:00:00") + seconds.astype("timedelta64[s]")
    pd.DataFrame({"arrived": times}).to_csv(path, index_label="id")
    printed, rates = race(
        lambda: flowsim("arrivals", path, "--time", "arrived"),
        "pandas",
        lambda: pandas_rates(path),
        rounds,
    )
    assert np.allclose(tomllib.loads(printed)["schedule"]["rates"], rates, rtol=1e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time flowsim beside SciPy or pandas.")
    parser.add_argument("command", choices=["fit", "arrivals"])
    parser.add_argument("--size", type=int, help="default: 100,000 or 5,000,000")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        if arguments.command == "fit":
            time_fit(path, arguments.size or 100_000, arguments.rounds)
        else:
            time_arrivals(path, arguments.size or 5_000_000, arguments.rounds)


if __name__ == "__main__":
    main()
