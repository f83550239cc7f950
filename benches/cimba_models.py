"""The benchmark models in cimba. Prints the CPU seconds for each entity of the one that is named.

Compilation is not counted. Each model is the leanest that cimba allows, so those with one queue or
none count their customers and do not time each.
"""

import sys
import time
from collections.abc import Callable

import cimba
from cimba.inputs import dist


def pool(gap: float, servers: int) -> cimba.Model:
    class Pool(cimba.Model):
        gaps: cimba.Input[float] = dist.exponential(mean=gap)
        times: cimba.Input[float] = dist.exponential(mean=1)
        queue: cimba.Container
        done: cimba.Output[int]

        @cimba.process
        def arrivals(self) -> None:
            self.done = 0
            while True:
                cimba.hold(self.gaps.next())
                self.queue.put(1)

        @cimba.process(copies=servers)
        def server(self) -> None:
            while True:
                self.queue.get(1)
                cimba.hold(self.times.next())
                self.done += 1

    return Pool()


class Infinite(cimba.Model):
    gaps: cimba.Input[float] = dist.exponential(mean=0.001)
    times: cimba.Input[float] = dist.exponential(mean=100)
    done: cimba.Output[int]

    @cimba.process
    def arrivals(self) -> None:
        self.done = 0
        while True:
            cimba.hold(self.gaps.next())
            cimba.schedule(self.leave, self.times.next())

    @cimba.event
    def leave(self) -> None:
        self.done += 1


class Buffer(cimba.Model):
    parts: cimba.Store[float]

    def __init__(self) -> None:
        self.parts = cimba.Store(capacity=5)


class Line(cimba.Model):
    work: cimba.Input[float] = dist.triangular(low=0.5, mode=1, high=1.5)
    uptime: cimba.Input[float] = dist.exponential(mean=100)
    repair: cimba.Input[float] = dist.gamma(shape=2, scale=2.5)
    buffers: list[Buffer]
    started: int = 0
    total_time: cimba.Output[float]
    done: cimba.Output[int]

    def __init__(self) -> None:
        self.buffers = [Buffer() for _ in range(9)]

    @cimba.process(copies=10)
    def machine(self) -> None:
        index, life = self.started, self.uptime.next()
        self.started, self.done, self.total_time = index + 1, 0, 0.0
        while True:
            born = self.buffers[index - 1].parts.get() if index else cimba.now()
            work = self.work.next()
            life -= work
            while life < 0:
                work += self.repair.next()
                life += self.uptime.next()
            cimba.hold(work)
            if index < 9:
                self.buffers[index].parts.put(born)
            else:
                self.done += 1
                self.total_time += cimba.now() - born


MODELS: dict[str, tuple[Callable[[], cimba.Model], float]] = {
    "mm1": (lambda: pool(1 / 0.9, 1), 5_000_000),
    "mmc": (lambda: pool(1 / 95, 100), 30_000),
    "line": (Line, 400_000),
    "infinite": (Infinite, 3000),
}


def entities(model: cimba.Model, until: float) -> float:
    window = cimba.Window(warmup=0, duration=until)
    results = cimba.Experiment(model, replications=1, window=window, seed=1).run()
    return float(results[model].done.values.sum())


if __name__ == "__main__":
    make, length = MODELS[sys.argv[1]]
    chosen = make()
    entities(chosen, 10)
    began = time.process_time()
    count = entities(chosen, length)
    print((time.process_time() - began) / count)
