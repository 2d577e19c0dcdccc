"""A damaged program binary is refused, fails to build, or works. Most get a right hash, so that they are parsed."""

import ctypes
import struct
import warnings

import pyopencl as cl
from mutations import NUMBERS, Mutator, each_round

INPUTS = 300
SOURCES = [
    '#include "scale.h"\nkernel void k(global int *p) { p[0] = SCALE * N; }',
    "int helper(int x) { return x + 1; }",
]


def sealed(body):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    return body + struct.pack("<Q", xxh3(body, ctypes.c_size_t(len(body))))


def sample_binaries(context, folder):
    (folder / "scale.h").write_text("#define SCALE 3\n")
    objects = [cl.Program(context, source).compile(["-DN=2", f"-I{folder}"]) for source in SOURCES]
    programs = [*objects, cl.link_program(context, objects), cl.link_program(context, objects, ["-create-library"])]
    return [bytes(program.get_info(cl.program_info.BINARIES)[0]) for program in programs]


def damaged(mutator):
    body = bytearray(mutator.choice(mutator.samples)[:-8])
    fields = [at for at in range(len(body) - 7) if body[at + 2 : at + 8] == bytes(6)]
    at, field = mutator.randrange(len(body)), mutator.choice(fields)
    match mutator.randrange(4):
        case 0:
            body[field : field + 8] = struct.pack("<Q", mutator.choice([*NUMBERS, 2, body[field] + 1]) % 2**64)
        case 1:
            body[at] = mutator.randrange(256)
        case 2:
            del body[at:]
        case _:
            body = mutator.mutated(bytes(body))
    return sealed(bytes(body)) if mutator.random() < 0.9 else bytes(body) + b"\0"


def outcome_of(context, binary):
    try:
        program = cl.Program(context, context.devices, [binary]).build()
        return "kernels" if program.all_kernels() else "no kernels"
    except cl.Error as error:
        assert "internal compiler error" not in str(error)
        return cl.status_code.to_string(error.code)


@each_round
def test_binaries(context, tmp_path, seed):
    warnings.simplefilter("ignore")
    samples = sample_binaries(context, tmp_path)
    assert [sealed(sample[:-8]) for sample in samples] == samples
    mutator = Mutator(seed, samples)
    outcomes = {outcome_of(context, damaged(mutator)) for _ in range(INPUTS)}
    assert (
        {"kernels", "INVALID_BINARY"}
        <= outcomes
        <= {"kernels", "no kernels", "INVALID_BINARY", "BUILD_PROGRAM_FAILURE"}
    )
