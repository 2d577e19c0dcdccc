"""Tries generated kernels on every core. Each seed gives a correct kernel, and the same with one planted bug."""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator.bugs import BUGS, bug_for
from generator.kernel import Kernel
from generator.trial import FAST_STYLES, REFERENCE, WIDTHS, Case, Style, checked_styles, compare

PARTS = ("peer", "fast", "checked", "planted")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev kernels", description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100, help="of seeds (default 100)")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to run (default all)")
    parser.add_argument("--peer", default="Portable", help="part of the name of the reference platform (default PoCL)")
    parser.add_argument("--bugs", default="", metavar="TEXT", help=f"plant only those that match: {', '.join(BUGS)}")
    parser.add_argument("--every-width", action="store_true", help="for each kernel; otherwise batches take turns")
    parser.add_argument("--width", type=int, choices=WIDTHS, help="only this one; 0 lets the compiler choose")
    parser.add_argument("--batch", type=int, default=20, help="kernels in one process (default 20)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no batch after this time")
    parser.add_argument("--show", metavar="SEED[:BUG]", help="print one kernel, and run nothing")
    arguments = parser.parse_args()
    if not any(arguments.bugs in name for name in BUGS):
        parser.error(f"no bug's name contains '{arguments.bugs}'")
    return arguments


def styles_of_batch(arguments, number):
    """Those without checks, and those with."""
    if arguments.width is not None:
        return [FAST_STYLES[WIDTHS.index(arguments.width)]], checked_styles(arguments.width)
    if arguments.every_width:
        return FAST_STYLES, list(dict.fromkeys(style for width in WIDTHS for style in checked_styles(width)))
    # Users run with the width that the compiler chooses, so it has every other turn.
    width = WIDTHS[1 + number // 2 % (len(WIDTHS) - 1)] if number % 2 else 0
    return [FAST_STYLES[number % len(FAST_STYLES)]], checked_styles(width)


def try_batch(arguments, seeds):
    fast, checked = styles_of_batch(arguments, seeds[0] // arguments.batch)
    by_part = {"peer": [Style(peer=arguments.peer)], "fast": fast, "checked": checked}
    styles = [style for part in arguments.parts for style in by_part.get(part, [])]
    faults, totals = [], Counter(seeds=len(seeds))
    with tempfile.TemporaryDirectory(prefix="clscope-kernels-") as folder:
        if styles:
            faults += compare([Case(seed) for seed in seeds], [REFERENCE, *styles], Path(folder))[0]
            totals["runs"] += len(seeds) * (len(styles) + 1)
        if "planted" in arguments.parts:
            wrong, outcomes = compare(
                [Case(seed, bug_for(seed, arguments.bugs)) for seed in seeds], checked, Path(folder)
            )
            faults += wrong
            totals += Counter(runs=len(seeds) * len(checked), reached=sum(outcome.reached for outcome in outcomes))
    print("".join(f"{fault}\n" for fault in faults), end="", flush=True)
    return totals + Counter(faults=len(faults))


def main():
    arguments = parse_arguments()
    if arguments.show:
        seed, _, bug = arguments.show.partition(":")
        kernel = Kernel(int(seed), bug)
        print(f"{kernel.source}// global size {kernel.size}, local size {kernel.local}, offset {kernel.offset}")
        print(f"// n is {kernel.n}, and m is {kernel.m_of_launches} in successive launches")
        return 0

    began = time.monotonic()
    seeds = range(arguments.first, arguments.first + arguments.count)
    batches = [seeds[start : start + arguments.batch] for start in range(0, len(seeds), arguments.batch)]

    def try_in_time(batch):
        return try_batch(arguments, batch) if time.monotonic() - began < arguments.seconds else Counter()

    with ThreadPoolExecutor(arguments.jobs) as pool:
        totals = sum(pool.map(try_in_time, batches), Counter())
    print(
        f"{totals['seeds']} seeds from {arguments.first}, {totals['runs']} runs, {totals['reached']} planted bugs "
        f"reached, {totals['faults']} faults, {time.monotonic() - began:.0f} s"
    )
    return 1 if totals["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
