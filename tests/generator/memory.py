"""Memory that work-items share: arrays of cells of any width, and tables of indices that come from the host."""

import numpy as np

from generator.draft import Argument

SCALAR_SIZES = {"uchar": 1, "ushort": 2, "uint": 4, "ulong": 8}
POOL_ALIGNMENT = 128


def array(k, space, kind, count, size, **options):
    """Declares `count` elements of `size` bytes, and gives an expression for their address."""
    name = k.name("s")
    if space == "local":
        return local_array(k, name, kind, count, size, **options)
    if options or k.chance(0.7):
        contents = k.noise(count * size).reshape(count, size)
        k.arguments[name] = Argument(f"global {kind} *{name}", contents, **options)
        return name
    pool = k.arguments.setdefault("pool", Argument("global uchar *pool", k.noise(0)))
    start = len(pool.contents)
    pool.contents = np.concatenate([pool.contents, k.noise(count * size + -count * size % POOL_ALIGNMENT)])
    return f"((global {kind} *)(pool + {start}))"


def local_array(k, name, kind, count, size, is_written=True):
    if k.chance(0.3):
        k.arguments[name] = Argument(f"local {kind} *{name}", np.zeros(count * size, np.uint8))
    else:
        k.declarations.insert(0, f"local {kind} {name}[{count}];")
    if is_written:
        unit, units = (kind, count) if kind in SCALAR_SIZES else ("uchar", count * size)
        k.declarations.append(f"for (uint i = l; i < {units}; i += {k.group_items}) ((local {unit} *){name})[i] = i;")
        k.declarations.append("barrier(CLK_LOCAL_MEM_FENCE);")
    return name


def table(k, entries, flawed=None):
    """A read-only buffer. The last launch gets the flawed entries, if there are any."""
    name = k.name("t")
    flawed = None if flawed is None else np.array(flawed, np.uint32)
    flags = k.one_of("READ_ONLY", "READ_WRITE")
    k.arguments[name] = Argument(f"global const uint *{name}", np.array(entries, np.uint32), flags, flawed=flawed)
    return name


def permutation(k, count):
    """From wholly random to nearly regular, since runs of neighbours take other paths through the checks."""
    order = np.arange(count)
    runs = np.array_split(order, k.random.randint(1, count // 4 + 1))
    return k.pick(
        lambda: k.data.permutation(count),
        lambda: k.data.permutation(count),
        lambda: order,
        order[::-1].copy,
        lambda: np.roll(order, k.random.randrange(count)),
        lambda: np.concatenate(k.random.sample(runs, len(runs))),
        lambda: np.concatenate([order[::2], order[1::2]]),
    )


class Cells:
    """Each cell keeps at least the low bit of the value that is stored to it."""

    def __init__(self, k, space, count, **options):
        self.scalar = k.one_of("uchar", "uchar", "ushort", "uint", "uint", "uint", "ulong")
        self.form = k.one_of("scalar", "scalar", "scalar", "vector", "unaligned", "lane", "struct")
        if options.get("is_unordered") and self.form in ("unaligned", "lane"):
            self.form = "vector"
        widths = [2, 4] if self.scalar == "ulong" or space == "local" else [2, 4, 8]
        self.lanes = 1 if self.form == "scalar" else k.one_of(*widths, *([3] if self.form == "unaligned" else []))
        size = SCALAR_SIZES[self.scalar]
        kind, count, size = {
            "scalar": (self.scalar, count, size),
            "unaligned": (self.scalar, count * self.lanes + 1, size),
            "struct": ("Pair", count, 8),
        }.get(self.form, (f"{self.scalar}{self.lanes}", count, size * self.lanes))
        self.name = array(k, space, kind, count, size, **options)

    def load(self, at):
        fold = f"sum{self.lanes}(convert_uint{self.lanes}({{}}))"
        return {
            "scalar": f"(uint){self.name}[{at}]",
            "vector": fold.format(f"{self.name}[{at}]"),
            "unaligned": fold.format(f"vload{self.lanes}({at}, {self.name} + 1)"),
            "lane": f"(uint){self.name}[{at}].y",
            "struct": f"fold_pair({self.name}[{at}])",
        }[self.form]

    def store(self, at, value):
        steps = ", ".join(str(2 * lane) for lane in range(self.lanes))
        spread = f"convert_{self.scalar}{self.lanes}((uint{self.lanes})({steps}) + ({value}))"
        return {
            "scalar": f"{self.name}[{at}] = {value};",
            "vector": f"{self.name}[{at}] = {spread};",
            "unaligned": f"vstore{self.lanes}({spread}, {at}, {self.name} + 1);",
            "lane": f"{self.name}[{at}].y = {value};",
            "struct": f"{self.name}[{at}] = make_pair({value});",
        }[self.form]

    def update(self, at, value):
        if self.form == "scalar":
            return f"{self.name}[{at}] += {value};"
        return self.store(at, f"{self.load(at)} * 3 + ({value})")
