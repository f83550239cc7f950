"""The benchmark models in SimPy and cimba. Prints the CPU seconds for each entity.

Usage: peers.py simpy|cimba MODEL. Start-up, imports and compilation are not counted.
"""

import random
import sys
import time
from collections.abc import Callable, Generator
from typing import Any

Process = Generator[Any, Any, None]


def simpy_pool(gap: float, service: float, servers: int | None, until: float) -> int:
    import simpy

    env, stays = simpy.Environment(), []
    pool = simpy.Resource(env, servers) if servers else None

    def customer() -> Process:
        born = env.now
        if pool:
            with pool.request() as request:
                yield request
                yield env.timeout(random.expovariate(1 / service))
        else:
            yield env.timeout(random.expovariate(1 / service))
        stays.append(env.now - born)

    def source() -> Process:
        while True:
            yield env.timeout(random.expovariate(1 / gap))
            env.process(customer())

    env.process(source())
    env.run(until)
    return len(stays)


def simpy_line(until: float) -> int:
    import simpy

    env, stays = simpy.Environment(), []
    buffers = [simpy.Store(env, 5) for _ in range(9)]

    def machine(index: int) -> Process:
        life = random.expovariate(1 / 100)
        while True:
            born = (yield buffers[index - 1].get()) if index else env.now
            work = random.triangular(0.5, 1.5, 1)
            life -= work
            while life < 0:
                work += random.gammavariate(2, 2.5)
                life += random.expovariate(1 / 100)
            yield env.timeout(work)
            if index < 9:
                yield buffers[index].put(born)
            else:
                stays.append(env.now - born)

    for index in range(10):
        env.process(machine(index))
    env.run(until)
    return len(stays)


def cimba_mm1() -> Callable[[], int]:
    """The queue of cimba's own README, which counts customers but does not time each."""
    import cimba
    from cimba import inputs

    class Queue(cimba.Model):
        gap: cimba.Input[float] = inputs.dist.exponential(mean=1 / 0.9)
        service: cimba.Input[float] = inputs.dist.exponential(mean=1)
        queue: cimba.Container
        mean_queue: cimba.Output[float]

        @cimba.process
        def arrivals(self) -> None:
            while True:
                cimba.hold(self.gap.next())
                self.queue.put(1)

        @cimba.process
        def server(self) -> None:
            while True:
                self.queue.get(1)
                cimba.hold(self.service.next())

        @cimba.on_end
        def measure(self) -> None:
            self.mean_queue = self.queue.mean_level()

    model = Queue()

    def run(until: float) -> int:
        window = cimba.Window(warmup=0, duration=until)
        cimba.Experiment(model, replications=1, window=window, seed=1).run()
        return round(0.9 * until)

    run(10)
    return lambda: run(5_000_000)


SIMPY: dict[str, Callable[[], int]] = {
    "mm1": lambda: simpy_pool(1 / 0.9, 1, 1, 110_000),
    "mmc": lambda: simpy_pool(1 / 95, 1, 100, 1050),
    "line": lambda: simpy_line(12_000),
    "infinite": lambda: simpy_pool(0.001, 100, None, 400),
}

if __name__ == "__main__":
    job = cimba_mm1() if sys.argv[1] == "cimba" else SIMPY[sys.argv[2]]
    began = time.process_time()
    entities = job()
    print((time.process_time() - began) / entities)
