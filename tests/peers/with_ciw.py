"""A network in Ciw, whose own rules do the queueing, blocking and pre-emption."""

import math
from collections.abc import Iterator
from typing import Any

import ciw  # type: ignore[import-untyped]
from network import EXIT, Exits, Flowsim


class Replayed(ciw.dists.Distribution):  # type: ignore[misc]
    def __init__(self, draws: Iterator[float]) -> None:
        self.draws = draws

    def __deepcopy__(self, memo: object) -> "Replayed":
        # Ciw copies a distribution for each class, but a station has one stream for all.
        return self

    def sample(self, t: object = None, ind: object = None) -> float:
        return next(self.draws, math.inf)


class ReplayedRouting(ciw.routing.NodeRouting):  # type: ignore[misc]
    def __init__(self, nodes: Iterator[int]) -> None:
        self.nodes = nodes

    def next_node(self, ind: object) -> Any:
        return self.simulation.nodes[next(self.nodes)]


def exits(flowsim: Flowsim) -> Exits:
    sources, stations = flowsim.network.sources, flowsim.network.stations
    numbers = {station.name: number for number, station in enumerate(stations, 1)} | {EXIT: -1}
    services = [Replayed(flowsim.times(station)) for station in stations]
    routers = [
        ReplayedRouting(numbers[name] for name in flowsim.destinations(station))
        for station in stations
    ]
    network = ciw.create_network(
        arrival_distributions={
            source.name: [
                Replayed(flowsim.gaps(source)) if station.name == source.to else None
                for station in stations
            ]
            for source in sources
        },
        service_distributions={source.name: services for source in sources},
        routing={source.name: ciw.routing.NetworkRouting(routers) for source in sources},
        number_of_servers=[station.servers for station in stations],
        queue_capacities=[
            math.inf if station.queue is None else station.queue for station in stations
        ],
        priority_classes=(
            {source.name: source.priority for source in sources},
            [station.preempt or False for station in stations],
        ),
    )
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_time(1e9)

    result: Exits = {source.name: [] for source in sources}
    for individual in sorted(simulation.nodes[-1].all_individuals, key=lambda one: one.id_number):
        last = individual.data_records[-1]
        was_lost = last.record_type == "rejection"
        result[last.customer_class].append(None if was_lost else last.exit_date)
    return result
