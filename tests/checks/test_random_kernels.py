"""Random kernels, judged by a model that simply tries every pair of accesses.

Their addresses depend only on ids, so the launch's proof decides most checks: a wrong proof shows as a missed finding.
"""

import itertools
import os
import random
from dataclasses import dataclass

import numpy as np
import pyopencl as cl
import pytest
from checked_launches import HIDDEN_IDS, only_when_checked

pytestmark = [pytest.mark.kernel, only_when_checked]

KERNEL_COUNT = int(os.environ.get("RANDOM_KERNELS", "30"))
FENCES = {"tile": "CLK_LOCAL_MEM_FENCE", "data": "CLK_GLOBAL_MEM_FENCE"}

# Each means the same in C and in Python. x and y are global ids, i is the global linear id, l the local one and k a
# loop's counter.
INDICES = {
    "data": ["i", "i", "i + {a}", "i ^ {p}", "i / {p}", "(i + {a}) % {n}", "x * {h} + y", "i * 2 + k % 2", "i | {p}",
             "{n} - 1 - i", "y * ({w} - 1) + x", "i + k * {n}", "(i & ~{p}) + (i & {p})", "min(i, {n} - {a})", "x * y",
             "(i >> 1) * 2 + 1", "i / {a} * {a} + i % {a}", "max(i - {a}, 0)", "(i & {a}) + (i >> 3) * 8"],
    "tile": ["l", "l", "l", "l ^ {p}", "{m} - 1 - l", "(l + k) % {m}", "l + {a}", "l / 2", "i % {m}", "k", "x % {p}",
             "l + k / 90", "l + (k == 50)"],
}  # fmt: skip
LONG_INDICES = ["i + k * {n}", "i + k * {n}", "i * 70 + k", "i * 101 + 100 - k", "i + (k + 1) * {n}", "i + k / 2 * {n}",
                "i * 99 + min(k, 90 + 3 * {a})", "(i + k * {n}) % (66 * {n} + {a})", "i"]  # fmt: skip
GUARDS = [
    "1",
    "1",
    "1",
    "x < {w} - 1",
    "i < {n} - {a}",
    "l == 0",
    "i % 2 == 0",
    "x > y",
    "l < {p}",
    "i == {a}",
    "k == 1",
    "k == 66",
    "k > 50",
]


@dataclass
class Access:
    array: str
    writes: bool
    index: str
    guard: str

    def text(self):
        cell = f"{self.array}[{self.index}]"
        return f"if ({self.guard}) {f'{cell} = ++fresh' if self.writes else f'sum += {cell}'};"


class RandomKernel:
    def __init__(self, rng):
        self.local = rng.choice([(4, 1), (8, 1), (4, 2), (2, 2), (1, 1), (16, 1)])
        self.size = (self.local[0] * rng.choice([1, 2, 3, 7]), self.local[1] * rng.choice([1, 1, 2, 5]))
        items, self.group_items = self.size[0] * self.size[1], self.local[0] * self.local[1]
        self.lengths = {
            "data": max(1, rng.choice([items - 1, items, 3 * items + 8, 3 * items + 8])),
            "tile": self.group_items + rng.choice([0, 8]),
        }
        # The proof leaps over the iterations of a long loop.
        is_long = items <= 16 and rng.random() < 0.7
        has_barriers = not is_long or rng.random() < 0.5
        self.rounds = rng.choice([70, 101] if is_long else [1, 1, 2, 3])
        self.lengths["data"] *= self.rounds if is_long else 1
        self.fills_tile = rng.random() < 0.6
        self.body = []
        for _ in range(rng.randint(1, 5)):
            numbers = {
                "a": rng.randint(1, 5),
                "p": rng.choice([1, 2, 4, 8]),
                "n": items,
                "m": self.group_items,
                "w": self.size[0],
                "h": self.size[1],
            }
            array = rng.choice(["data", "tile"])
            indices = LONG_INDICES if is_long and array == "data" else INDICES[array]
            index, guard = rng.choice(indices).format(**numbers), rng.choice(GUARDS).format(**numbers)
            self.body.append(Access(array, rng.random() < 0.5, index, guard))
            fences = rng.choice([[], [], ["tile"], ["data"], ["tile", "data"], ["tile", "data"]])
            self.body.append(fences if has_barriers else [])

    def text(self):
        def barrier(arrays):
            return f"barrier({' | '.join(FENCES[array] for array in arrays)});" if arrays else ""

        lines = [
            "kernel void random(global int *data, local int *tile, global int *sums, int rounds) {",
            "int x = get_global_id(0), y = get_global_id(1), i = y * get_global_size(0) + x;",
            "int l = get_local_id(1) * get_local_size(0) + get_local_id(0), sum = 0, fresh = i * 100;",
            f"tile[l] = 0; {barrier(['tile'])}" if self.fills_tile else "",
            "for (int k = 0; k < rounds; k++) {",
            *(step.text() if isinstance(step, Access) else barrier(step) for step in self.body),
            "} sums[i] = sum; }",
        ]
        return "\n".join(lines)

    def accesses(self):
        """Each as (array, index, writes, group, work-item, number of the array's fences before it), in time's order."""
        fences = {"data": 0, "tile": 0}
        for k, step in itertools.product(range(self.rounds), self.body):
            if not isinstance(step, Access):
                fences.update({array: fences[array] + 1 for array in step})
                continue
            for y, x in itertools.product(range(self.size[1]), range(self.size[0])):
                local = y % self.local[1] * self.local[0] + x % self.local[0]
                ids = {"x": x, "y": y, "k": k, "i": y * self.size[0] + x, "l": local}
                if eval(step.guard, {}, ids):
                    group = (x // self.local[0], y // self.local[1])
                    yield (
                        step.array,
                        eval(step.index.replace("/", "//"), {}, ids),
                        step.writes,
                        group,
                        ids["i"],
                        fences[step.array],
                    )

    def first_fault(self):
        """An overrun may hide a race, and a race an unwritten value."""
        cells = {}
        for array, index, writes, group, item, fences in self.accesses():
            if not 0 <= index < self.lengths[array]:
                return "out-of-bounds"
            cells.setdefault((array, index, group if array == "tile" else None), []).append(
                (writes, group, item, fences)
            )
        for uses in cells.values():
            for a, b in itertools.combinations(set(uses), 2):
                if (a[0] or b[0]) and a[2] != b[2] and (a[1] != b[1] or a[3] == b[3]):
                    return "data-race"
        for (array, index, _), uses in cells.items():
            if array == "tile" and not uses[0][0] and not (self.fills_tile and index < self.group_items):
                return "uninitialized-value"
        return None


@pytest.mark.parametrize("hide_ids", [False, True])
@pytest.mark.parametrize("seed", range(KERNEL_COUNT))
def test_findings_agree_with_the_model(context, queue, findings, seed, hide_ids):
    kernel = RandomKernel(random.Random(seed))
    program = cl.Program(context, (HIDDEN_IDS if hide_ids else "") + kernel.text()).build(["-w"])
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    data = cl.Buffer(context, flags, hostbuf=np.zeros(kernel.lengths["data"], np.int32))
    sums = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 4 * kernel.size[0] * kernel.size[1])
    tile = cl.LocalMemory(4 * kernel.lengths["tile"])
    program.random(queue, kernel.size, kernel.local, data, tile, sums, np.int32(kernel.rounds)).wait()

    kinds, fault = {finding["kind"] for finding in findings()}, kernel.first_fault()
    assert fault in kinds if fault else not kinds, kernel.text()
    assert fault == "out-of-bounds" or "out-of-bounds" not in kinds
    assert fault != "uninitialized-value" or kinds == {fault}
