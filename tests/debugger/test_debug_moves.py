"""Stepping in both directions, changing focus, and asking about the past."""

import random
import sys

import pytest
from debugging import REDUCTION, SUMS, Transcript, launching


def test_step_next_finish_and_until(clscope):
    said = Transcript(
        clscope,
        REDUCTION,
        "item 3",
        "next 2",
        "step",
        "finish",
        "n",
        "n",
        "n",
        "n",
        "n",
        "n",
        "until",
        "until",
        "u @end",
    )
    lines = " ".join(place.split()[0] for place in said.places)
    assert lines == "@first @load @square @load @barrier @for @if @add @again @for @if @again @end"
    assert {place.split()[1] for place in said.places} == {"3"}
    assert "Value returned is $1 = 9" in said["finish"]


def test_until_leaves_a_loop_and_a_last_step_lets_the_launch_end(clscope):
    said = Transcript(clscope, REDUCTION, "until @again", "until", "n", "finish", "next")
    assert said.places == ["@again 0", "@last 0", "@store 0", "@end 0"]
    assert said["next"] == "Work-item (0,0,0) has finished; continuing.\n" + SUMS


def test_jumps_and_one_line_loops_are_stepped_as_written(clscope):
    script = launching("""
        kernel void k(global int *a) {
            int total = 0;
            for (int j = 0; j < 2; j++) total += j;  // short
            while (true) {
                if (total > 0)  // test
                    break;  // leave
            }
            a[get_global_id(0)] = total  // split
                + 1;  // rest
        }  // end""")
    said = Transcript(clscope, script, "b @short item 1 if j == 1", *["n"] * 6, "c", "p total")
    assert said.places == ["@short 0", "@test 0", "@leave 0", "@split 0", "@rest 0", "@end 0", "@short 1"]
    assert said.value("p total") == "0"


def test_going_back_restores_memory(clscope):
    said = Transcript(
        clscope,
        REDUCTION,
        *["b @end item 8", "c", "p sums[1]", "reverse-step", "print sums[1]"],
        *["delete", "b @barrier item 2", "reverse-continue", "p sums[0]", "rs", "rs", "reverse-next", "rn 5", "rc"],
    )
    assert said.places == [
        "@end 8",
        "@store 8",
        "@barrier 2",
        "@return 2",
        "@square 2",
        "@load 2",
        "@first 2",
        "@first 0",
    ]
    assert [said.value(each) for each in ("p sums[1]", "print sums[1]", "p sums[0]")] == ["1100", "0", "0"]
    assert "No more history" in said["rn 5"]
    assert SUMS in said.output


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_reverse_continue_to_a_watchpoint_and_who(clscope, engine):
    said = Transcript(
        clscope,
        REDUCTION,
        *["tbreak @last item 24", "c", "who part[1]", "who sums[1]", "who sums[3]", "history part[0]", "history l"],
        *["watch sums[0]", "rc"],
        flags=["--engine", engine],
    )
    assert said["who part[1]"].startswith("part[1] = 3156 was written by work-item (25,0,0) in sum at @add\n")
    assert said["who sums[1]"].startswith("sums[1] = 1100 was written by work-item (8,0,0) in sum at @store\n")
    assert "has not been written" in said["who sums[3]"]
    assert said["history part[0]"].splitlines() == [
        "@load: part[0] = 576",
        "@add: part[0] = 1360",
        "@add: part[0] = 2936",
        "@add: part[0] = 6092",
    ]
    assert said["history l"] == "@first: l = 0\n"
    assert said.stops[-1] == "Watchpoint 2, sum at @store, work-item (0,0,0)"


def test_item_reaches_finished_and_unstarted_work_items_and_skips_no_stop(clscope):
    said = Transcript(
        clscope,
        REDUCTION,
        *["b @add if s == 2 && get_group_id(0) == 1", "c", "item 25", "p s", "thread 1", "p part[l]", "item 6"],
        *["item", "item 32", "continue"],
    )
    assert said.places == ["@add 8", "@add 25", "@add 1", "@again 6", "@add 9"]
    assert (said.value("p s"), said.value("p part[l]")) == ("2", "26")
    assert "does not get to line" in said["item 6"]
    assert said["item"] == "The focus is on work-item (6,0,0): local id (6,0,0) in group (0,0,0).\n"
    assert said["item 32"] == "Error: there is no work-item (32,0,0); this launch has (0,0,0) to (31,0,0)\n"


@pytest.mark.parametrize("engine", ["interpreter", "jit"])
def test_set_var_reaches_the_host_and_survives_going_back(clscope, engine):
    said = Transcript(
        clscope,
        REDUCTION,
        *["tbreak @return item 9", "c", "set var r = 1081", "item 30", "item 1", "up", "set var part[0] = 7"],
        *[
            "set var values[31] = 0",
            "set var l",
            "rc",
            "tbreak @last item 8",
            "c",
            "who r",
            "p part[0]",
        ],
        flags=["--engine", engine],
    )
    assert said["set var l"] == "Error: 'l' changes nothing\n"
    assert said.value("p part[0]") == "2100"
    assert "sums 147 2100 3084 5131 " in said.output


def test_going_back_further_than_the_undo_log_reaches(clscope):
    script = launching(
        """
        kernel void k(global int *a) {
            volatile global int *mine = a + get_global_id(0);
            for (int j = 0; j < 2400; j++) ++*mine;
        }  // end""",
        size=4096,
        width=1,
    )
    said = Transcript(
        clscope, script, "b @end item 4095", "c", "who a[0]", "item 1", "p a[0]@3", flags=["--checks", "no-race"]
    )
    assert "too long ago" in said["who a[0]"]
    assert said.value("p a[0]@3") == "{2400, 2401, 2}"
    assert "data 2400 2401 2402" in said.output


WALKED = '''
    import hashlib
    from prelude import cl, np, ctx, queue, buffer
    program = cl.Program(ctx, """
        int mix(int a, int b) {
            int m = a * 31;
            return m ^ b;
        }
        kernel void k(global int *data, global int *tickets) {
            local int t[8];
            int l = get_local_id(0), g = get_global_id(0);
            int ticket = atomic_inc(tickets);
            t[l] = data[g] + ticket;
            for (int s = 1; s < 8; s *= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                int other = l >= s ? t[l - s] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                t[l] = mix(t[l], other);  // mix
            }
            if (g % 5 == 0) printf("item %d has %d\\\\n", g, t[l]);
            data[g] = t[l];  // store
        }
        kernel void plain(global int *data, global int *tickets) {
            int g = get_global_id(0);
            for (int j = 0; j < g % 3; j++)
                data[g] = mix(data[g], atomic_dec(tickets));
        }""").build()
    host = np.arange(48, dtype=np.int32)
    data, tickets = buffer(host), buffer(np.zeros(1, np.int32))
    for kernel in [program.k, program.plain] * 6:
        kernel(queue, (48,), (8,), data, tickets)
        cl.enqueue_copy(queue, host, data)
        print("hash", hashlib.sha256(host).hexdigest(), flush=True)
'''


def results(output):
    return [line for line in output.splitlines() if line.startswith(("hash ", "item "))]


@pytest.fixture(scope="module")
def undisturbed(module_clscope):
    run = module_clscope.run(WALKED, "--engine", "interpreter", "--threads", "1")
    assert len(results(run.stdout)) == 6 * 12
    return results(run.stdout)


@pytest.mark.parametrize(("seed", "engine"), [(seed, ["interpreter", "jit"][seed % 2]) for seed in range(6)])
def test_random_walks_leave_the_results_as_they_are(clscope, undisturbed, seed, engine):
    choose = random.Random(seed)
    moves = [
        *["step", "next", "finish", "next 4", "reverse-step", "reverse-next", "rs 3", "continue", "reverse-continue"],
        *["across t[l]", "local", "who t[2]", "print atomic_inc(tickets)", "print data[3] = 0", "info items"],
    ]
    walk = ["catch launch", "break @mix if l == 6 && s == 2", "watch data[20]"]
    for _ in range(6):
        walk += [f"item {choose.randrange(48)}" if choose.random() < 0.25 else choose.choice(moves) for _ in range(40)]
        walk += ["disable 2 3", "continue", "enable"]
    # Once the commands run out, only scalar code on one thread keeps the order of the atomics.
    scalar = {"CLSCOPE_THREADS": "1", "CLSCOPE_VECTOR_WIDTH": "1"}
    said = Transcript(clscope, WALKED, *walk, flags=["--engine", engine], env=scalar)
    assert len(set(said.places)) > 30
    assert results(said.output) == undisturbed
    assert said.run.status == 0


def test_a_stop_far_into_a_large_launch(clscope):
    clscope.write("script.py", REDUCTION)
    condition = "break sum if get_global_id(0) == 262000"
    run = clscope.debug([sys.executable, "script.py", "262144", "256"], condition, "c", "item 5", "c")
    assert "work-item (262000,0,0)" in run.stdout
    assert run.stdout.endswith(f" {sum((i % 100) ** 2 for i in range(262144))}\n")


def test_a_step_over_a_barrier_shows_memory_as_the_group_left_it_there(clscope):
    said = Transcript(
        clscope,
        REDUCTION,
        "b @barrier item 2",
        "c",
        "n",
        "p part[0]@8",
        "who part[0]",
        "set var part[4] = 1016",
        "next",
    )
    assert said.value("p part[0]@8") == "{0, 1, 4, 9, 16, 25, 36, 49}"
    assert "at @load" in said["who part[0]"]
    assert "sums 1140 " in said.output


def test_item_aims_at_the_line_of_the_stop(clscope):
    said = Transcript(clscope, REDUCTION, "b @store item 8", "c", "item 9", "item 16", "item 9", "item 8")
    assert said.places == ["@store 8", "@end 9", "@store 16", "@end 9", "@store 8"]


def test_adjacent_string_literals_are_lines_of_their_own(clscope):
    script = """
        from prelude import cl, np, ctx, queue, buffer
        source = (
            "kernel void k(global int *a) {"
            "  int i = get_global_id(0);"
            "  int twice = 2 * i;"  # twice
            "  a[i] = twice;"  # store
            "}"
        )
        cl.Program(ctx, source).build().k(queue, (4,), None, buffer(np.zeros(4, np.int32)))
    """
    said = Transcript(clscope, script, "next", "break @store if i == 3", "c", "p twice + 1")
    assert said.places == ["@twice 0", "@store 3"]
    assert said.value("p twice + 1") == "7"
