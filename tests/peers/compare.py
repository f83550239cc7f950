"""Check that flowsim, Ciw and SimPy give every entity the same exit time on the same draws."""

import argparse
import math
import sys
from collections.abc import Callable

import with_ciw
import with_simpy
from network import ARRIVALS, Exits, Family, Flowsim, generate


def peers(family: Family) -> dict[str, Callable[[Flowsim], Exits]]:
    # Ciw's freed server chooses before a blocked entity has moved up into the queue, and flowsim's
    # after. That matters only where priorities meet a queue that is neither 0 nor unlimited.
    if family is Family.MIXED:
        return {"SimPy": with_simpy.exits}
    return {"SimPy": with_simpy.exits, "Ciw": with_ciw.exits}


def first_difference(ours: Exits, theirs: Exits) -> str | None:
    for name, times in ours.items():
        if not len(times) == len(theirs[name]) == ARRIVALS:
            return f"{len(times)} entities of {name} against {len(theirs[name])}"
        for number, (our, their) in enumerate(zip(times, theirs[name], strict=True), 1):
            if our != their and not (our and their and math.isclose(our, their, rel_tol=1e-12)):
                return f"arrival {number} of {name} left at {our} against {their}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flowsim", help="the path of the binary")
    parser.add_argument("--networks", type=int, default=25, help="how many of each family")
    arguments = parser.parse_args()

    for family in Family:
        entities = 0
        for seed in range(arguments.networks):
            flowsim = Flowsim(arguments.flowsim, generate(seed, family))
            ours = flowsim.exits()
            entities += sum(map(len, ours.values()))
            for peer, exits in peers(family).items():
                if difference := first_difference(ours, exits(flowsim)):
                    print(f"flowsim and {peer} differ: {difference}\n{flowsim.network.toml()}")
                    return 1
        print(f"{family.value}: {entities} entities agree with {' and '.join(peers(family))}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
