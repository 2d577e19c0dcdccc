"""Makes wrong input from right input. FUZZ_ROUNDS and FUZZ_SEED choose how much, and which."""

import os
import random
import re

import pytest

FIRST_SEED = int(os.environ.get("FUZZ_SEED", "0"))
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
each_round = pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + ROUNDS))

NUMBERS = [0, 1, -1, 7, 255, 65536, 10**9, 2**31 - 1, 2**31, 2**32, 2**32 + 1, 2**62, 2**63, 2**64 - 1, 2**64, 10**30]
ODD_BYTES = [*(bytes([each]) for each in b"\"'\\()[]{}<>%$#@*/:;,=-+. \t\r\x00\x07\x7f\xff"), b"\x1b[31m",
             b"\xc3", b"\xc3\xa9", b"\xef\xbb\xbf", b"\xc2\x9b", b"/*", b"//", b"%s", b"%n", b"{0}"]  # fmt: skip
TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
RAW_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Mutator(random.Random):
    def __init__(self, seed, samples):
        super().__init__(seed)
        self.samples = [sample.encode() if isinstance(sample, str) else sample for sample in samples]

    def change(self, tokens):
        at = self.randrange(len(tokens) + 1)
        foreign = TOKEN.findall(self.choice(self.samples)) or [b""]
        digits = [index for index, token in enumerate(tokens) if token.isdigit()]
        match self.randrange(8):
            case 0 | 1 if digits:
                tokens[self.choice(digits)] = str(self.choice(NUMBERS)).encode()
            case 2:
                del tokens[at : at + self.choice([1, 1, 3, len(tokens)])]
            case 3:
                tokens[at : at + 1] = [self.choice(foreign)]
            case 4:
                tokens[at:] = foreign[self.randrange(len(foreign)) :]
            case 5:
                tokens[at:at] = tokens[at : at + 2] * self.choice([1, 2, 200])
            case _:
                tokens[at : at + self.randrange(2)] = [self.choice(ODD_BYTES)]

    def mutated(self, sample=None):
        """A sample with a few changes, or with none."""
        tokens = TOKEN.findall(self.choice(self.samples) if sample is None else sample)
        for _ in range(self.choice([0, 1, 1, 1, 2, 4])):
            self.change(tokens)
        return b"".join(tokens)[:4000]

    def word(self):
        """The same, as an argument or a variable can hold it."""
        return os.fsdecode(self.mutated().replace(b"\0", b""))

    def mutated_json(self, value):
        if isinstance(value, dict | list) and value and self.random() < 0.85:
            copy = value.copy()
            key = self.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
            if self.random() < 0.15:
                del copy[key]
            else:
                copy[key] = self.mutated_json(copy[key])
            return copy
        if isinstance(value, str) and self.random() < 0.6:
            return self.mutated(value.encode()).decode(errors="replace")
        if isinstance(value, int) and self.random() < 0.6:
            return self.choice([*NUMBERS, value + 1, -value])
        return self.choice([None, True, 1.5, -1, "", "x", [], {}, [value], {"name": value}, [value] * 50])


def assert_is_orderly(run, *statuses):
    """Whatever the input, nothing crashes, and its bytes do not reach the terminal raw."""
    output = run.stdout + run.stderr
    assert run.status in statuses, output[-2000:]
    assert not RAW_CONTROL.search(output), output
    assert not re.search(r"internal (compiler )?error|std::|basic_string|vector::|map::at|bad_alloc", output), output
