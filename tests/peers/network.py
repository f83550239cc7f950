"""Generated queueing networks, and what flowsim makes of them."""

import csv
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

EXIT = "exit"
ARRIVALS = 150

Distribution = dict[str, str | float]
# For each type, in order of arrival: when the entity left, or None if it found no room.
Exits = dict[str, list[float | None]]


class Family(Enum):
    BLOCKING = "blocking"
    PRIORITIES = "priorities, with queues of 0 or unlimited"
    PREEMPTION = "pre-emption"
    MIXED = "priorities, with any queue"


@dataclass(frozen=True)
class Station:
    name: str
    servers: int
    queue: int | None
    preempt: str | None
    time: Distribution
    shares: dict[str, float]


@dataclass(frozen=True)
class Source:
    """The source of the type of the same name."""

    name: str
    priority: int
    every: Distribution
    to: str


@dataclass(frozen=True)
class Network:
    seed: int
    sources: list[Source]
    stations: list[Station]

    def toml(self) -> str:
        lines = [f"run.seed = {self.seed}"]
        for source in self.sources:
            lines += [
                f"[type.{source.name}]\npriority = {source.priority}",
                f"[source.{source.name}]\ntype = '{source.name}'\nlimit = {ARRIVALS}",
                f"every = {inline(source.every)}\nto = '{source.to}'",
            ]
        for station in self.stations:
            lines += [
                f"[station.{station.name}]\nservers = {station.servers}",
                f"time = {inline(station.time)}\nto.chance = {inline(station.shares)}",
            ]
            if station.queue is not None:
                lines.append(f"queue = {station.queue}")
            if station.preempt:
                lines.append(f"preempt = '{station.preempt}'")
        return "\n".join(lines)


def inline(table: Distribution | dict[str, float]) -> str:
    return "{ " + ", ".join(f"{key} = {value!r}" for key, value in table.items()) + " }"


def distribution(rng: random.Random, mean: float) -> Distribution:
    """Always continuous, since the peers settle ties in their own ways."""
    kinds: list[Distribution] = [
        {"kind": "exp", "mean": mean},
        {"kind": "erlang", "mean": mean, "k": 3},
        {"kind": "uniform", "min": 0.2 * mean, "max": 1.8 * mean},
        {"kind": "tri", "min": 0, "mode": mean, "max": 2 * mean},
        {"kind": "lognormal", "mean": mean, "sd": mean},
    ]
    return rng.choice(kinds)


def generate(seed: int, family: Family) -> Network:
    rng = random.Random(seed)
    names = [f"station{number}" for number in range(1, rng.randint(2, 6) + 1)]
    lengths: list[int | None] = [None]
    if family is not Family.PREEMPTION:
        lengths += [0] if family is Family.PRIORITIES else [0, 1, 2, 4]
    queues = {name: rng.choice(lengths) for name in names}

    stations = []
    for index, name in enumerate(names):
        onward = [*names[index + 1 :], EXIT]
        # Going back only to unlimited queues rules out deadlock.
        back = [earlier for earlier in names[:index] if queues[earlier] is None]
        weights = {onward[0]: 4} | {to: 1 for to in onward[1:] if rng.random() < 0.4}
        if back and rng.random() < 0.5:
            weights[rng.choice(back)] = 1
        shares = {to: weight / sum(weights.values()) for to, weight in weights.items()}
        servers = rng.randint(1, 3)
        preempt = rng.choice(["resume", "restart"]) if family is Family.PREEMPTION else None
        time = distribution(rng, servers * rng.uniform(0.4, 1.1))
        stations.append(Station(name, servers, queues[name], preempt, time, shares))

    types = rng.randint(2, 3)
    sources = [
        Source(
            name=f"type{index}",
            priority=0 if family is Family.BLOCKING else index,
            every=distribution(rng, types),
            to=names[0] if index == 0 else rng.choice(names),
        )
        for index in range(types)
    ]
    return Network(seed, sources, stations)


class Flowsim:
    """One network's run, and its streams as `flowsim sample` prints them."""

    def __init__(self, binary: str, network: Network) -> None:
        self.binary = binary
        self.network = network
        self.samples: dict[str, list[float]] = {}

    def call(self, arguments: list[str], text: str = "") -> list[str]:
        done = subprocess.run(
            [self.binary, *arguments], input=text, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise RuntimeError(f"{done.stderr}\n{text}")
        return done.stdout.splitlines()

    def exits(self) -> Exits:
        lines = self.call(["run", "-", "--quiet", "--entities", "-"], self.network.toml())
        exits: Exits = {source.name: [] for source in self.network.sources}
        for row in sorted(csv.DictReader(lines), key=lambda row: float(row["arrival"])):
            exits[row["type"]].append(None if row["outcome"] == "lost" else float(row["exit"]))
        return exits

    def draws(self, key: str, drawn: Distribution, count: int) -> Iterator[float]:
        if key not in self.samples:
            flags = [f"--{name}={value}" for name, value in drawn.items() if name != "kind"]
            flags += [f"--seed={self.network.seed}", f"--key={key}", f"--count={count}"]
            lines = self.call(["sample", str(drawn["kind"]), *flags])
            self.samples[key] = [float(line) for line in lines]
        return iter(self.samples[key])

    def gaps(self, source: Source) -> Iterator[float]:
        return self.draws(f"{source.name}.every", source.every, ARRIVALS)

    def times(self, station: Station) -> Iterator[float]:
        return self.draws(f"{station.name}.time", station.time, 20 * ARRIVALS)

    def destinations(self, station: Station) -> Iterator[str]:
        """For each draw, the first name in byte order whose cumulative share exceeds it."""
        unit: Distribution = {"kind": "uniform", "min": 0, "max": 1}
        for draw in self.draws(f"{station.name}.to", unit, 20 * ARRIVALS):
            cumulative = 0.0
            for name in sorted(station.shares):
                cumulative += station.shares[name]
                if cumulative > draw:
                    yield name
                    break
