"""Builds and launches kernels on numpy arrays."""

import numpy as np
import pyopencl as cl

TYPES = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "half": np.float16,
    "float": np.float32,
    "double": np.float64,
}
FLOATS = ("half", "float", "double")
INTEGERS = tuple(name for name in TYPES if name not in FLOATS)
WITH_HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def build(context, source, options="-cl-std=CL3.0"):
    return cl.Program(context, source).build(options, cache_dir=False)


def launch(queue, kernel, size, *arguments, group=None, offset=None):
    """Passes each array as a buffer, and reads it back into the array afterwards."""
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    passed = [cl.Buffer(queue.context, flags, hostbuf=a) if isinstance(a, np.ndarray) else a for a in arguments]
    kernel(queue, size if isinstance(size, tuple) else (size,), group, *passed, global_offset=offset)
    for argument, buffer in zip(arguments, passed, strict=True):
        if isinstance(argument, np.ndarray):
            cl.enqueue_copy(queue, argument, buffer)


def evaluate(queue, expressions, **inputs):
    """Gives each expression's value for each element of the inputs, which it knows by their keywords.

    `expressions` maps an expression to the name of its type. All of them share one kernel, which keeps tests quick.
    """
    names = {np.dtype(dtype): name for name, dtype in TYPES.items()}
    count = len(next(iter(inputs.values())))
    used = sorted(set(expressions.values()))
    rows = {name: [text for text in expressions if expressions[text] == name] for name in used}
    parameters = [f"global const {names[array.dtype]}* {name}_in" for name, array in inputs.items()]
    parameters += [f"global {name}* {name}_out" for name in used]
    lines = [f"{names[array.dtype]} {name} = {name}_in[id];" for name, array in inputs.items()]
    lines += [f"{name}_out[{i * count} + id] = {text};" for name in used for i, text in enumerate(rows[name])]
    body = "\n".join(lines)
    source = f"{WITH_HALF}kernel void k({', '.join(parameters)}) {{ size_t id = get_global_id(0); {body} }}"
    outputs = {name: np.zeros((len(rows[name]), count), TYPES[name]) for name in used}
    launch(queue, build(queue.context, source).k, count, *inputs.values(), *outputs.values())
    return {text: outputs[name][rows[name].index(text)] for text, name in expressions.items()}


def bits(array):
    """The array's bits, with all NaNs alike."""
    if array.dtype.kind != "f":
        return array
    return np.where(np.isnan(array), array.dtype.type(np.nan), array).view(f"u{array.itemsize}")


def sample_floats(dtype, count, seed):
    """Edge cases, then a mix of every magnitude, of everyday magnitudes, and of numbers near whole ones."""
    random = np.random.default_rng(seed)
    info = np.finfo(dtype)
    edges = [0, np.inf, np.nan, 1, 0.5, 2, 3, 2.5, info.max, info.tiny, info.smallest_subnormal, 1 + info.eps, np.pi]
    edges = np.array(edges, dtype)
    edges = np.concatenate([edges, -edges])
    # Over two seeds in turn, every pair of edge cases occurs.
    edges = np.repeat(edges, len(edges)) if seed % 2 else np.tile(edges, len(edges))
    part = (count - len(edges)) // 5 + 1
    mixed = [
        random.integers(0, 256, part * info.bits // 8, np.uint8).view(dtype),
        random.uniform(-1, 1, part),
        random.uniform(-12, 12, part),
        random.uniform(-1.1, 1.1, part) * np.log(float(info.max)),
        random.integers(-4, 5, part) + random.normal(size=part) * 2.0 ** random.integers(-info.nmant, 0, part),
    ]
    return np.concatenate([edges, random.permutation(np.concatenate([m.astype(dtype) for m in mixed]))])[:count]


def sample_integers(dtype, count, seed):
    """Edge cases, then numbers of every length."""
    random = np.random.default_rng(seed)
    info = np.iinfo(dtype)
    edges = np.array([0, 1, 2, info.max, info.max - 1, info.min, info.min + 1, info.max // 2 + 1], dtype)
    edges = np.repeat(edges, len(edges)) if seed % 2 else np.tile(edges, len(edges))
    numbers = random.integers(info.min, info.max, count, dtype, endpoint=True)
    return np.concatenate([edges, numbers >> random.integers(0, info.bits, count, dtype)])[:count]
