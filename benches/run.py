"""Repeats the measurements in docs/performance.md.

    pip install numpy simpy cimba
    cargo build --release --bins --examples
    python benches/run.py [headline] [peers] [models] [studies] [outputs] [draws] [scale]

Times are the CPU time of whole processes. Ratios are medians of alternating runs.
"""

import csv
import io
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
MODELS = BENCHES.parent / "models"
FLOWSIM = BENCHES.parent / "target" / "release" / "flowsim"
PRIMITIVES = FLOWSIM.parent / "examples" / "primitives"
HEADLINE = ["mm1", "mmc", "line", "infinite"]
MM1 = BENCHES / "models" / "mm1.toml"
SCRATCH = tempfile.TemporaryDirectory()
Command = list[str | Path | int | float]


@dataclass
class Run:
    seconds: float
    wall_seconds: float
    output: str

    def total(self, metric: str, element: str | None = None) -> float:
        """A metric's sum over the elements, scenarios and replications."""
        rows = csv.DictReader(io.StringIO(self.output))
        wanted = (row for row in rows if row["metric"] == metric and row["type"] == "all")
        wanted = (row for row in wanted if element in (None, row["element"]))
        return sum(float(row["mean"]) * int(row["replications"]) for row in wanted)


def timed(command: Command) -> Run:
    began = time.perf_counter()
    words = [str(word) for word in command]
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    return Run(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, output)


def run(model: Path, *flags: str | Path | float) -> Command:
    return [FLOWSIM, "run", model, "--quiet", "--jobs", 1, *flags]


def ratio(ours: Callable[[], float], theirs: Callable[[], float], pairs: int = 3) -> float:
    return statistics.median(ours() / theirs() for _ in range(pairs))


def seconds(command: Command) -> Callable[[], float]:
    return lambda: timed(command).seconds


def for_each(metric: str, command: Command, element: str | None = None) -> Callable[[], float]:
    def cost() -> float:
        result = timed(command)
        return result.seconds / result.total(metric, element)

    return cost


def peak_bytes(command: Command) -> int:
    """Through GNU time, since a child's own figure starts from this interpreter's size."""
    report = Path(SCRATCH.name) / "memory"
    timed(["time", "--format=%M", "--output", report, *command])
    return int(report.read_text()) * 1024


def network(stations: int, until: float) -> Path:
    """A chain in which a tenth of each station's output skips ahead."""
    lines = [
        f"run.until = {until}",
        "source.in = { every = { kind = 'exp', mean = 1 }, to = 's0' }",
    ]
    for index in range(stations):
        onward, skip = (f"s{index + k}" if index + k < stations else "exit" for k in (1, 7))
        to = f"{{ chance = {{ {onward} = 0.9, {skip} = 0.1 }} }}" if onward != skip else "'exit'"
        lines.append(f"station.s{index} = {{ time = {{ kind = 'exp', mean = 0.8 }}, to = {to} }}")
    path = Path(SCRATCH.name) / f"network-{stations}.toml"
    path.write_text("\n".join(lines))
    return path


def headline() -> None:
    baseline = Path(SCRATCH.name) / "baseline"
    build = ["rustc", "--edition=2024", "-O", "-Ctarget-cpu=native", "-o", str(baseline)]
    subprocess.run([*build, str(BENCHES / "baseline.rs")], check=True)
    for name in HEADLINE:
        model = BENCHES / "models" / f"{name}.toml"
        loop: Command = [baseline, name, tomllib.loads(model.read_text())["run"]["until"]]
        ours, count = timed(run(model)), float(timed(loop).output.split()[0].split("=")[1])
        if abs(ours.total("completed", "system") - count) > 1:
            sys.exit(f"{name}: flowsim and the baseline disagree")
        times = ratio(seconds(run(model)), seconds(loop), 7)
        print(f"{name}: {times:.2f} x the baseline, {count / ours.seconds / 1e6:.1f} M entities/s")


def peers() -> None:
    for peer, name in itertools.product(["simpy", "cimba"], HEADLINE):
        ours = for_each("completed", run(BENCHES / "models" / f"{name}.toml"), "system")
        theirs = float(timed([sys.executable, BENCHES / f"{peer}_models.py", name]).output)
        print(f"{name}: {peer} takes {theirs / ours():.1f} x as long for each entity")


def models() -> None:
    """With no warm-up, whose visits would be paid for but not counted."""
    mm1 = for_each("entered", run(MM1, "--until", 2e6))
    files = [*sorted(MODELS.glob("*.toml")), *sorted(BENCHES.glob("features/*.toml"))]
    for model in [*files, network(1000, 5000)]:
        command = run(model, "--warmup", 0, "-n")
        count = int(1e6 // timed([*command, 1]).total("entered")) + 1
        usual, larger = (
            ratio(for_each("entered", [*command, size * count]), mm1, pairs)
            for size, pairs in ((1, 5), (10, 1))
        )
        print(f"{model.stem}: a visit costs {usual:.1f} x one in mm1, {larger:.1f} x at ten times")


def studies() -> None:
    long = for_each("arrived", run(MM1, "--until", 2e6), "system")
    for until in (100, 1000):
        short = for_each("arrived", run(MM1, "--until", until, "-n", 2_000_000 // until), "system")
        print(f"replications of {until}: {ratio(short, long):.2f} x one long run, for each entity")
    sweep = [*run(MM1, "--until", 1000, "-n", 5, "--vary", "server.time.mean=0.5..1:0.001")]
    sweep[1] = "sweep"
    print(f"501 scenarios: {ratio(for_each('arrived', sweep, 'system'), long):.2f} x")
    shop: Command = [FLOWSIM, "run", MODELS / "job-shop.toml", "-n", 200, "--jobs"]
    speed_up = ratio(lambda: timed([*shop, 1]).wall_seconds, lambda: timed([*shop, 2]).wall_seconds)
    print(f"two jobs: {speed_up:.2f} x as fast as one")


def printed(command: Command) -> Callable[[], float]:
    return lambda: float(timed(command).output)


def output_cost(command: Callable[[float, str | Path], Command], base: Command) -> float:
    """The time of `command(size, file)` over that of `base` plus bare formatting of its lines."""
    file = Path(SCRATCH.name) / "lines"
    timed(command(1e6, file))
    with file.open("rb") as lines:
        count = sum(1 for _ in lines)
    bare = printed([PRIMITIVES, "format", file])
    return ratio(
        seconds(command(1e6, os.devnull)), lambda: timed(base).seconds + count * bare() / 1e9
    )


def outputs() -> None:
    def sample(size: float, file: str | Path) -> Command:
        words: Command = [FLOWSIM, "sample", "exp", "--mean", 1, "-n", round(5 * size)]
        return ["sh", "-c", '"$@" >"$0"', file, *words]

    print(f"sample: {output_cost(sample, [FLOWSIM, '--version']):.2f} x bare formatting")
    for flag in ("--log", "--trace", "--entities"):

        def with_flag(size: float, file: str | Path, flag: str = flag) -> Command:
            return run(MM1, "--until", size, flag, file)

        cost = output_cost(with_flag, run(MM1, "--until", 1e6))
        print(f"{flag}: {cost:.2f} x the run plus bare formatting")


def draws() -> None:
    import numpy

    rng, size = numpy.random.default_rng(1), 20_000
    kinds: dict[str, Callable[[], object]] = {
        "uniform 0 2": lambda: rng.uniform(0, 2, size),
        "exp 2": lambda: rng.exponential(2, size),
        "erlang 2 3": lambda: rng.gamma(3, 2, size),
        "normal 9 1": lambda: rng.normal(9, 1, size),
        "tri 1 2 4": lambda: rng.triangular(1, 2, 4, size),
        "lognormal 2 1": lambda: rng.lognormal(1, 1, size),
        "weibull 1.5 1": lambda: rng.weibull(1.5, size),
        "gamma 2.5 1": lambda: rng.gamma(2.5, 1, size),
        "beta 5 1.5 0 1": lambda: rng.beta(5, 1.5, size),
        "poisson 4": lambda: rng.poisson(4, size),
        "poisson 400": lambda: rng.poisson(400, size),
        "binomial 100 0.3": lambda: rng.binomial(100, 0.3, size),
        "geometric 0.1": lambda: rng.geometric(0.1, size),
    }
    for kind, draw in kinds.items():
        ours = printed([PRIMITIVES, "draw", *kind.split()])
        pairs = [(ours(), timeit.timeit(draw, number=50) / 50 / size * 1e9) for _ in range(3)]
        flowsim, theirs = map(statistics.median, zip(*pairs, strict=True))
        print(f"{kind}: {flowsim:.1f} ns, NumPy {theirs:.1f} ns")


def scale() -> None:
    small = ratio(
        lambda: timed(run(MODELS / "drilling-cell.toml")).wall_seconds,
        lambda: timed([FLOWSIM, "--version"]).wall_seconds,
        51,
    )
    print(f"a small model: {small:.1f} x --version")
    empty = peak_bytes(run(network(1, 1)))
    for stations in (10_000, 100_000):
        model = network(stations, 1)
        check = timed([FLOWSIM, "check", model]).seconds
        memory = (peak_bytes(run(model)) - empty) / stations
        print(f"{stations} stations: check {check:.2f} s, {memory / 1024:.1f} KiB a station")
    for flags in (["--until", 11e6], ["--until", 110e6], ["--until", 10, "-n", 1_000_000]):
        print(f"mm1 {flags}: {peak_bytes(run(MM1, *map(str, flags))) / 2**20:.1f} MiB")
    crowd = run(MM1, "--until", 1, "--set", "arrivals.every=2.5e-7")
    print(f"4 million queueing: {peak_bytes(crowd) / 4e6:.0f} bytes each")


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (headline, peers, models, studies, outputs, draws, scale)
    }
    for part_name in sys.argv[1:] or parts:
        parts[part_name]()
