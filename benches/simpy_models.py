"""The benchmark models in SimPy. Prints the CPU seconds for each entity of the one that is named."""

import random
import sys
import time
from collections.abc import Callable, Generator
from typing import Any

import simpy

Process = Generator[Any, Any, None]


def pool(gap: float, service: float, servers: int | None, until: float) -> int:
    env, stays = simpy.Environment(), []
    desk = simpy.Resource(env, servers) if servers else None

    def customer() -> Process:
        born = env.now
        if desk:
            with desk.request() as request:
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


def line(until: float) -> int:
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


MODELS: dict[str, Callable[[], int]] = {
    "mm1": lambda: pool(1 / 0.9, 1, 1, 110_000),
    "mmc": lambda: pool(1 / 95, 1, 100, 1050),
    "line": lambda: line(12_000),
    "infinite": lambda: pool(0.001, 100, None, 400),
}

if __name__ == "__main__":
    began = time.process_time()
    entities = MODELS[sys.argv[1]]()
    print((time.process_time() - began) / entities)
