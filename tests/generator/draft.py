"""A kernel while it is written: its launch, its arguments, and the place that the next line goes to."""

import contextlib
import dataclasses
import math
import random
from dataclasses import dataclass

import numpy as np

INPUT_SIZE = 4096
OUTPUTS = 8
MOST_TRIPS = 4
MARK = "// planted"
REACHED = "atomic_or(&totals[8], 1u);"

LOCAL_SIZES = [(64, 1, 1), (32, 2, 1), (16, 4, 1), (8, 8, 1), (4, 8, 1), (1, 16, 1), (128, 1, 1), (24, 1, 1), (7, 3, 1),
               (40, 2, 1), (4, 1, 1), (256, 1, 1), (4, 4, 2), (9, 1, 3), (32, 1, 1), (65, 1, 1)]  # fmt: skip


@dataclass
class Argument:
    declaration: str
    contents: np.ndarray
    flags: str = "READ_WRITE"
    is_written: bool = True  # Otherwise only the size of `contents` counts.
    is_unordered: bool = False  # The order of its rows depends on that of atomics.
    flawed: np.ndarray | None = None  # The contents for the last launch.


@dataclass(frozen=True)
class Place:
    counters: tuple = ()
    shared_counters: tuple = ()  # Those that a whole group agrees on.
    exits: tuple = ()
    depth: int = 0
    is_together: bool = True  # All work-items of a group come here, or none.
    in_function: bool = False

    @property
    def is_top(self):
        """Every work-item comes here exactly once."""
        return self.is_together and self.depth == 0


class Draft:
    def __init__(self, seed, least_groups):
        self.random = random.Random(seed)
        self.data = np.random.default_rng(seed)
        self.local = self.random.choice(LOCAL_SIZES)
        # Only a large launch lasts until other threads have joined it.
        across = self.random.randint(8, 40) if self.chance(0.15) else self.random.randint(1, 3)
        self.groups = (max(across, least_groups), self.random.randint(1, 2), self.random.choice([1, 1, 1, 2]))
        self.size = tuple(np.multiply(self.local, self.groups).tolist())
        self.offset = self.random.choice([None, None, None, (3, 0, 0), (1000, 7, 1)])
        self.items, self.group_items = math.prod(self.size), math.prod(self.local)
        self.uses_groups = self.chance(0.7)
        self.place = Place()
        self.places = []
        self.names = 0
        self.functions = {}
        self.declarations = []
        self.arguments = {
            "in": Argument("global const uint *in", self.noise(INPUT_SIZE * 4), "READ_ONLY"),
            "out": Argument("global uint *out", np.zeros(self.items * (OUTPUTS + 2), np.uint32)),
            "totals": Argument("global uint *totals", np.zeros(9, np.uint32)),
        }

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *choices):
        return self.random.choice(choices)

    def pick(self, *makers):
        return self.random.choice(makers)()

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def noise(self, size):
        return self.data.integers(0, 256, size, np.uint8)

    @contextlib.contextmanager
    def within(self, **changes):
        outer = self.place
        self.place = dataclasses.replace(outer, depth=outer.depth + 1, **changes)
        yield
        self.place = outer

    def opening(self):
        """Stands for a place where a bug may be planted later."""
        self.places.append(self.place)
        return f"@{len(self.places) - 1}@"

    def members(self):
        """The global linear ids of the work-items, as one row for each group, in the order of local linear ids."""
        (gx, gy, gz), (lx, ly, lz) = self.groups, self.local
        ids = np.arange(self.items).reshape(gz, lz, gy, ly, gx, lx)
        return ids.transpose(0, 2, 4, 1, 3, 5).reshape(-1, self.group_items)

    def two_items(self, in_one_group):
        """Mostly of those at the edges of groups and vectors."""
        members = self.members()
        count = self.group_items
        slots = range(count) if self.chance(0.5) else sorted({0, 1, count - 1, 7 % count, 8 % count})
        groups = (
            [self.random.randrange(len(members))] * 2 if in_one_group else self.random.sample(range(len(members)), 2)
        )
        return [int(members[group, slot]) for group, slot in zip(groups, self.random.sample(slots, 2), strict=True)]
