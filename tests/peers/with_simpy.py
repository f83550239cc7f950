"""A network in SimPy: an entity keeps its server until it has a place at the next station."""

import math
from collections.abc import Generator
from typing import Any

import simpy
from network import EXIT, Exits, Flowsim, Source, Station
from simpy.events import EventPriority
from simpy.resources.resource import PriorityRequest

Process = Generator[simpy.Event, Any, None]


class EndOfInstant(simpy.Event):
    """Happens after every ordinary event of the present time."""

    def __init__(self, env: simpy.Environment) -> None:
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, EventPriority(2))


class Node:
    def __init__(self, env: simpy.Environment, station: Station, flowsim: Flowsim) -> None:
        self.env = env
        self.preempt = station.preempt
        places = 10**9 if station.queue is None else station.queue + station.servers
        self.places = simpy.Resource(env, places)
        self.servers = simpy.PreemptiveResource(env, station.servers)
        self.times = flowsim.times(station)
        self.destinations = flowsim.destinations(station)

    def serve(self, priority: int) -> Generator[simpy.Event, Any, PriorityRequest]:
        # The time of joining is part of the rank, so a victim goes back to the head of its priority.
        rank: Any = (priority, self.env.now)
        left = None
        while True:
            server = self.servers.request(rank, preempt=self.preempt is not None)
            yield server
            left = next(self.times) if left is None else left
            end = self.env.now + left
            try:
                yield self.env.timeout(left)
                return server
            except simpy.Interrupt:
                if self.preempt == "resume":
                    left = end - self.env.now

    def release(self, server: PriorityRequest) -> Process:
        """A server chooses its next job only once all who can move have moved."""
        yield EndOfInstant(self.env)
        self.servers.release(server)


def exits(flowsim: Flowsim) -> Exits:
    env = simpy.Environment()
    nodes = {station.name: Node(env, station, flowsim) for station in flowsim.network.stations}
    result: Exits = {source.name: [] for source in flowsim.network.sources}

    def entity(source: Source) -> Process:
        fates, node = result[source.name], nodes[source.to]
        if node.places.count == node.places.capacity:
            fates.append(None)
            return
        index = len(fates)
        fates.append(math.inf)
        place = node.places.request()
        while True:
            server = yield from node.serve(source.priority)
            destination, old_place = next(node.destinations), place
            if destination != EXIT:
                place = nodes[destination].places.request()
                yield place
            node.places.release(old_place)
            env.process(node.release(server))
            if destination == EXIT:
                fates[index] = env.now
                return
            node = nodes[destination]

    def arrivals(source: Source) -> Process:
        for gap in flowsim.gaps(source):
            yield env.timeout(gap)
            env.process(entity(source))

    for source in flowsim.network.sources:
        env.process(arrivals(source))
    env.run()
    return result
