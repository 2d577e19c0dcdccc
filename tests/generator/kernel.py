"""Puts a whole kernel together."""

import re

from generator.bugs import BUGS
from generator.draft import MARK, OUTPUTS, Draft
from generator.statements import GRID, divergent_block, phase

PREAMBLE = """\
typedef struct { uchar tag; uint value; ushort parts[3]; } Entry;
typedef struct { ushort low, high; uint value; } Pair;
constant uint PRIMES[8] = {2, 3, 5, 7, 11, 13, 17, 19};
uint sum2(uint2 v) { return v.x + 3 * v.y; }
uint sum3(uint3 v) { return sum2(v.xy) + 5 * v.z; }
uint sum4(uint4 v) { return sum2(v.lo) + 7 * sum2(v.hi); }
uint sum8(uint8 v) { return sum4(v.even) + 9 * sum4(v.odd); }
uint weigh(Entry e) { return e.tag + e.value + e.parts[0] + 3 * e.parts[1] + 5 * e.parts[2]; }
Entry renew(Entry e, uint by) { if (by & 2) e.value += by; else e.parts[by % 3] = by; return e; }
Pair make_pair(uint v) { Pair p = {v, v >> 8, v * 3}; return p; }
uint fold_pair(Pair p) { return p.low + p.high + p.value; }
uint twist(uint v, uint by) {
  for (uint i = 0; i < (by & 3); i++) { if (v & 8) return v + i; v = v * 5 + 1; }
  return v;
}
void bump(uint *p, uint by) { if (by & 1) *p += by; }
void wait_for_all(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
uint pass_on(local uint *tile, uint l, uint from, uint v) {
  tile[l] = v;
  wait_for_all();
  v = tile[from];
  barrier(CLK_LOCAL_MEM_FENCE);
  return v;
}"""

# Declared only where they are used: a kernel that knows nothing of its group is compiled differently.
GROUP_IDS = {
    "l": "uint l = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);",
    "g": "uint g = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);",
}


class Kernel(Draft):
    """With the name of a bug, the same kernel has that bug at one random place."""

    def __init__(self, seed, bug=None):
        self.bug = BUGS[bug] if bug else None
        super().__init__(seed, self.bug.least_groups if bug else 1)
        self.title = f"k{seed}"
        # A second launch may lose code that is specialised for `m`, or search for races in another way.
        self.n, self.m_of_launches = seed % 40, self.one_of([6], [6], [6, 6], [6, 11])
        body = f"{phase(self, self.one_of(1, 1, 2))}\n{self.opening()}{divergent_block(self, 2, ('return;',))}"
        planted = self.plant() if bug else {}
        self.source = re.sub(r"@(\d+)@", lambda match: planted.get(int(match[1]), ""), self.frame(body, planted))

    def plant(self):
        openings = [number for number, place in enumerate(self.places) if self.bug.fits(place)]
        # Deep places are many, and seldom reached.
        [chosen] = self.random.choices(openings, [0.7 ** self.places[number].depth for number in openings])
        self.place = self.places[chosen]
        return {chosen: f";\n{self.bug.write(self)}\n"}

    def global_id(self, dimension):
        return f"(get_global_id({dimension}){f' - get_global_offset({dimension})' if self.offset else ''})"

    def frame(self, body, planted):
        everything = " ".join([body, *planted.values(), *self.declarations])
        ids = [line for name, line in GROUP_IDS.items() if re.search(rf"\b{name}\b", everything)]
        parameters = ", ".join(argument.declaration for argument in self.arguments.values())
        rows = f" + {self.global_id(2)} * get_global_size(1)" if self.size[2] > 1 else ""
        lines = [
            PREAMBLE,
            *self.functions.values(),
            f"kernel void {self.title}({parameters}, uint n, uint m) {{",
            f"uint x = {self.global_id(0)}, y = {self.global_id(1)}{rows}, id = y * get_global_size(0) + x;",
            *ids,
            f"global uint *mine = out + id * {OUTPUTS};",
            "uint a = in[id % 4096], b = x, c = n, d = 0, sink = 0, own[6] = {1, 2, 3, x, y, id};",
            GRID,
            "uint4 v = (uint4)(x, y, 3, 4);",
            "Entry e = {1, id, {2, 3, 4}};",
            *self.declarations,
            body,
            "mine[0] += a; mine[1] += b; mine[2] += c; mine[3] += d; mine[4] += sum4(v) + weigh(e); mine[6] += sink;",
            "for (int i = 0; i < 6; i++) mine[5] = mine[5] * 31 + own[i] + grid[i / 3][i % 3];",
            "}\n",
        ]
        return "\n".join(lines)

    def marked_lines(self):
        return [number for number, line in enumerate(self.source.splitlines(), 1) if MARK in line]
