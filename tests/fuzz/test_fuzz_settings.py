"""Options, their variables and suppression files: each is accepted, or refused with a message that says where."""

import re

from mutations import Mutator, assert_is_orderly, each_round

INPUTS = 150
REFUSED = 2
VALUES = ["no-race,leak", "none,out-of-bounds", "all", "auto", "never", "jit", "1.2", "3.0", "gpu", "48K", "16M", "0.5",
          "8", "1024", "1", "x86-64-v2", "out.%p.jsonl", "%q{HOME}.sarif", "100%%"]  # fmt: skip
ENTRIES = [
    "data-race kernel=scan_* detail=wrong-fence",
    'out-of-bounds file="my kernels.cl" line=12  # known',
    '* text="a[i] = \\"b\\"" message=*holds*',
    "# a comment",
    "uninitialized-value kernel=k?",
]


def device_options(clscope):
    """Those that name no file to write."""
    return re.findall(r"^  --([\w-]+) (?!FILE|DIR)\S", clscope("run", "--help").stdout, re.MULTILINE)


@each_round
def test_options(clscope, seed):
    mutator, names, statuses = Mutator(seed, VALUES), device_options(clscope), set()
    assert {"checks", "threads", "cl-version"} <= set(names)
    for _ in range(INPUTS):
        name, value = mutator.choice(names), mutator.word()
        if mutator.random() < 0.5:
            spelling = "CLSCOPE_" + name.upper().replace("-", "_")
            run = clscope("run", "--", "true", env={spelling: value})
        else:
            spelling = f"--{name}"
            run = clscope("run", spelling, value, "--", "true")
        assert_is_orderly(run, 0, REFUSED)
        assert run.status == 0 or spelling in run.stderr or value.startswith("-"), (spelling, value, run.stderr)
        statuses.add(run.status)
    assert statuses == {0, REFUSED}


@each_round
def test_patterns_for_output_files(clscope, seed):
    mutator = Mutator(seed, VALUES[-3:])
    for _ in range(INPUTS // 3):
        # Without a slash, it stays in the test's folder.
        pattern = "to-" + mutator.word().replace("/", "")
        run = clscope("run", mutator.choice(["--report", "--log"]), pattern, "--", "true", env={"HOME": "home"})
        assert_is_orderly(run, 0, REFUSED)


@each_round
def test_suppressions(clscope, seed):
    mutator, statuses = Mutator(seed, ENTRIES), set()
    for _ in range(INPUTS):
        text = mutator.choice([b"\n", b"\r\n"]).join(mutator.mutated() for _ in range(mutator.randint(1, 2)))
        run = clscope("run", "--suppressions", clscope.write("known.txt", text), "--", "true")
        assert_is_orderly(run, 0, REFUSED)
        assert run.status == 0 or re.search(r"known\.txt:\d+: ", run.stderr), (text, run.stderr)
        statuses.add(run.status)
    assert statuses == {0, REFUSED}
