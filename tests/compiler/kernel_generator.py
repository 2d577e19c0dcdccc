"""Writes random kernels that are correct by construction, and runs them.

usage: kernel_generator.py FIRST_SEED COUNT     prints a digest of each kernel's output
       kernel_generator.py --source SEED        prints one kernel and its launch

They use integers and exactly rounded floats only, so that every device must give the same bits.
"""

import hashlib
import random
import sys
import warnings

import numpy as np
import pyopencl as cl

INPUT_SIZE = 4096
OUTPUTS = 8
LOCAL_SIZES = [(64, 1), (32, 2), (16, 4), (8, 8), (4, 8), (1, 16), (128, 1), (24, 1), (7, 3), (40, 2)]
VARIABLES = ["a", "b", "c", "d"]

PREAMBLE = """
typedef struct { uchar tag; uint value; ushort weight; } Entry;
uint twist(uint v, uint by) {
    for (uint i = 0; i < (by & 3); i++) { if (v & 8) return v + i; v = v * 5 + 1; }
    return v;
}
void bump(uint *p, uint by) { if (by & 1) *p += by; }
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.local = self.random.choice(LOCAL_SIZES)
        self.size = (self.local[0] * self.random.randint(1, 3), self.local[1] * self.random.randint(1, 2))
        self.uses_groups = self.random.random() < 0.65
        self.counters = []
        self.shared_counters = []
        self.names = 0

    def pick(self, *choices):
        return self.random.choice(choices)()

    def number(self):
        return f"{self.random.choice([0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 63, 100, 255])}u"

    def shared(self):
        """A value that the whole group agrees on."""
        group = ["(uint)get_group_id(0)", f"(in[get_group_id(0) + {self.number()}] % 9)"] if self.uses_groups else []
        return self.random.choice(["n", "m", self.number(), *group, *self.shared_counters])

    def index(self, depth=2):
        """Mostly affine in the ids, with the operations that the vectoriser speculates on."""
        if depth == 0:
            return self.random.choice(["x", "x", "y", "id", *(["l"] if self.uses_groups else []), *self.counters])
        inner, other = self.index(depth - 1), self.shared()
        return self.pick(
            lambda: inner,
            lambda: f"({inner} {self.random.choice('+-*^&|')} {other})",
            lambda: f"({other} - {inner})",
            lambda: f"({inner} + {self.index(depth - 1)})",
            lambda: f"({inner} {self.random.choice('/%')} ({other} + 1))",
            lambda: f"(uint)((int)({inner} - 9) {self.random.choice('/%')} (int)({other} % 50 + 1))",
            lambda: f"({inner} {self.random.choice(['<<', '>>'])} {self.random.randint(1, 5)})",
            lambda: f"(uint)clamp((int)({inner} - 5), 0, (int)({other} % 200))",
            lambda: f"{self.random.choice(['min', 'max'])}((uint){inner}, (uint)({other}))",
            lambda: f"(uint)({self.random.choice(['char', 'uchar', 'short'])})({inner} + 100)",
            lambda: f"({inner} > {other} ? {inner} - 1 : {other})",
        )

    def address(self, size):
        return self.pick(
            lambda: f"({self.index()}) % {size}u",
            lambda: f"min((uint)({self.index()}), {size - 1}u)",
            lambda: f"({self.index(1)} + {self.value(0)}) % {size}u",
        )

    def value(self, depth=2):
        if depth == 0:
            return self.pick(lambda: self.random.choice(VARIABLES), lambda: self.index(1), self.shared)
        left, right = self.value(depth - 1), self.value(depth - 1)
        return self.pick(
            lambda: f"({left} {self.random.choice('+-*^&|')} {right})",
            lambda: f"({left} {self.random.choice('/%')} ({right} | 1))",
            lambda: f"in[{self.address(INPUT_SIZE)}]",
            lambda: f"in[{self.address(INPUT_SIZE)}]",
            lambda: (
                f"(uint)((global const {self.random.choice(['uchar', 'short', 'ulong'])} *)in)[{self.address(2048)}]"
            ),
            lambda: f"as_uint(convert_uchar4(vload4({self.address(1024)}, in).wzyx + v))",
            lambda: f"own[{self.address(6)}]",
            lambda: f"v.{self.random.choice('xyzw')}",
            lambda: "(e.tag + e.value + e.weight)",
            lambda: f"({self.condition(0)} ? {left} : {right})",
            lambda: f"twist({left}, {right})",
            lambda: f"{self.random.choice(['rotate', 'mul_hi', 'add_sat'])}((uint){left}, (uint){right})",
            lambda: f"(uint)convert_int_sat(fma((float)(int){left}, 0.75f, (float)({right} & 255)))",
            lambda: f"*({self.condition(0)} ? in + {self.address(64)} : (global const uint *)mine)",
        )

    def condition(self, depth=1):
        compare = self.random.choice(["<", ">=", "==", "!=", ">"])
        if depth > 0 and self.random.random() < 0.3:
            return f"({self.condition(0)} {self.random.choice(['&&', '||'])} {self.condition(depth - 1)})"
        return self.pick(
            lambda: f"({self.index(1)} {compare} {self.shared()})",
            lambda: f"((int)({self.index(1)} - 4) {compare} (int)({self.shared()}))",
            lambda: f"({self.value(depth)} % 3 {compare} 1)",
            lambda: f"({self.shared()} {compare} {self.number()})",
        )

    def assignment(self):
        target, value = self.random.choice(VARIABLES), self.value()
        return self.pick(
            lambda: f"{target} = {value};",
            lambda: f"{target} += {value};",
            lambda: f"{target} = {self.index()};",
            lambda: f"own[{self.address(6)}] ^= {value};",
            lambda: f"mine[{self.random.randrange(OUTPUTS)}] += {value};",
            lambda: f"out[items * {OUTPUTS} + id] += {value};",
            lambda: f"((global uchar *)(out + items * {OUTPUTS + 1}))[items - 1 - id] += {value};",
            lambda: f"vstore4(v + (uint){value}, 1, mine);",
            lambda: f"v.{self.random.choice(['xy', 'zx', 'hi'])} += (uint2)({value}, {target});",
            lambda: f"{{ Entry f = e; f.tag += {value}; f.value ^= {target}; e = f; }}",
            lambda: f"bump({self.condition(0)} ? &{target} : &own[1], {value});",
            lambda: f"atomic_add(&totals[{self.pick(self.shared, self.index)} % 8], {value});",
        )

    def loop(self, trips, body, shared=False):
        self.names += 1
        name = f"i{self.names}"
        stacks = [self.counters, *([self.shared_counters] if shared else [])]
        for stack in stacks:
            stack.append(name)
        text = f"for (uint {name} = 0, end{name} = ({trips}) % 5; {name} < end{name}; {name}++) {{\n{body()}\n}}"
        for stack in stacks:
            stack.pop()
        return text

    def statement(self, depth, exits):
        if depth == 0 or self.random.random() < 0.35:
            return self.assignment()

        def inner(more=()):
            return self.block(depth - 1, [*exits, *more])

        def jump():
            self.names += 1
            label = f"skip{self.names}"
            return f"{{ {inner([f'goto {label};'])} }}\n{label}: ;"

        return self.pick(
            lambda: f"if {self.condition()} {{\n{inner()}\n}}",
            lambda: f"if {self.condition()} {{\n{inner()}\n}} else {{\n{inner()}\n}}",
            lambda: self.loop(self.value(1), lambda: inner(["break;", "continue;"])),
            lambda: self.loop(self.shared(), lambda: inner(["break;", "continue;"])),
            lambda: f"if {self.condition()} {{ {self.assignment()} {self.random.choice(exits or [';'])} }}",
            lambda: (
                f"switch ({self.value(1)} % 4) {{\ncase 0: {inner()}\ncase 1: {inner()} break;\ndefault: {inner()}\n}}"
            ),
            jump,
        )

    def block(self, depth, exits):
        return "\n".join(self.statement(depth, exits) for _ in range(self.random.randint(1, 2)))

    def exchange(self):
        items = self.local[0] * self.local[1]
        fence = "barrier(CLK_LOCAL_MEM_FENCE);"
        write = f"if {self.condition()} tile[l] = {self.value(1)};"
        return f"{write}\n{fence}\n{self.random.choice(VARIABLES)} += tile[{self.address(items)}];\n{fence}"

    def phase(self, depth):
        """Code that all work-items of a group enter together."""
        if depth == 0:
            return self.pick(self.exchange, lambda: self.block(2, []))

        def inner():
            return f"{self.phase(depth - 1)}\n{self.phase(0)}"

        return self.pick(
            lambda: self.loop(self.shared(), inner, shared=True),
            lambda: f"if ({self.shared()} & 1) {{\n{inner()}\n}}",
            inner,
        )

    def source(self):
        start, phases = "", ""
        if self.uses_groups:
            start = f"""local uint tile[{self.local[0] * self.local[1]}];
uint l = get_local_id(1) * get_local_size(0) + get_local_id(0);
tile[l] = l;"""
            phases = self.phase(2)
        return f"""{PREAMBLE}
kernel void k(global const uint *in, global uint *out, global uint *totals, uint n, uint m) {{
uint x = get_global_id(0), y = get_global_id(1);
uint items = get_global_size(0) * get_global_size(1), id = y * get_global_size(0) + x;
global uint *mine = out + id * {OUTPUTS};
uint a = in[id], b = x, c = n, d = 0, own[6] = {{1, 2, 3, x, y, id}};
uint4 v = (uint4)(x, y, 3, 4);
Entry e = {{1, id, 2}};
{start}
{phases}
{self.block(3, ["return;"])}
mine[0] += a; mine[1] += b; mine[2] += c; mine[3] += d;
mine[4] += v.x + 3 * v.y + 5 * v.z + 7 * v.w + e.tag + e.value;
for (int i = 0; i < 6; i++) mine[5] = mine[5] * 31 + own[i];
}}"""


def digest(queue, seed):
    generator = Generator(seed)
    kernel = cl.Program(queue.context, generator.source()).build().k
    data = np.random.default_rng(seed).integers(0, 1 << 32, INPUT_SIZE, np.uint32)
    arrays = [data, np.zeros(np.prod(generator.size) * (OUTPUTS + 2), np.uint32), np.zeros(8, np.uint32)]
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
    # For some kernels a second launch takes away the code that is specialised for `m`.
    for m in (6, 11)[: 1 + (seed % 3 == 0)]:
        kernel(queue, generator.size, generator.local, *buffers, np.uint32(seed % 40), np.uint32(m))
    for array, buffer in zip(arrays, buffers, strict=True):
        cl.enqueue_copy(queue, array, buffer)
    return hashlib.sha256(b"".join(arrays)).hexdigest()[:12]


def main():
    if sys.argv[1] == "--source":
        generator = Generator(int(sys.argv[2]))
        print(generator.source(), f"// global size {generator.size}, local size {generator.local}")
        return
    warnings.simplefilter("ignore")
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        print(seed, digest(queue, seed), flush=True)


if __name__ == "__main__":
    main()
