"""A user's three functions, on the boards."""

import contextlib

import pytest

import qrig
from support import cli
from support.sshd import Sshd

SUM = "static uint32_t sum; sum = 0; for (size_t i = 0; i < n; i++) sum += data[i]; return &sum;"
DATA = {"top": "static uint8_t data[4000];", "set_up": "benchmark_random(data, n); return true;"}


def test_a_new_benchmark_runs_and_is_profiled_and_compared_as_it_is(lab):
    assert cli.qrig("new", "benchmark", "mine").returncode == 0
    assert sorted(path.name for path in (lab.folder / "mine").iterdir()) == [
        "campaign.toml",
        "mine.c",
    ]
    assert qrig.run_campaign("mine/campaign.toml", out="before", iterations=10).ok
    samples = qrig.load("before").set_index("board")
    assert list(samples.status) == ["ok"] * 20
    assert (samples.time_us["host"] > 0).all()
    assert samples.time_us["rv32"].isna().all()
    assert (samples.code_bytes["rv32"] > 100).all()

    profiled = cli.qrig("profile", "mine/campaign.toml", "--out", "profile")
    assert profiled.returncode == 0, profiled.stderr
    hottest = cli.rows((lab.folder / "profile/functions.csv").read_text())[0]
    assert hottest["function"] == "benchmark_run"
    assert int(hottest["self"]) == pytest.approx(samples.instructions["rv32"].mean(), rel=0.1)

    source = lab.folder / "mine/mine.c"
    source.write_text(source.read_text().replace("static uint32_t", "static volatile uint64_t"))
    qrig.run_campaign("mine/campaign.toml", out="after", boards="rv32", iterations=10)
    assert len(qrig.compare("before", "after", fail_above=5).regressions) == 1

    again = cli.qrig("new", "benchmark", "mine")
    assert (again.returncode, "volatile" in source.read_text()) == (2, True)


def test_the_figures_are_those_of_the_timed_call_alone(bench):
    bench.add("empty").add("sum", SUM, **DATA)
    bench.add(
        "memory",
        "volatile char room[3000]; room[0] = 1; free(malloc(700 + room[0] - 1)); "
        "void *volatile block = aligned_alloc(256, 512); kept = (uintptr_t)block; free(block); "
        "void *volatile more = calloc(5, 1000); free(more); return &table[n];",
        set_up="held = malloc(9000); return held;",
        check="free(held); return kept % 256 == 0;",
        top="static void *volatile held; static uintptr_t kept; const char table[20000] = {1};",
    )
    run, found = bench.run(matrix={"size": [1000, 4000]})
    assert run.ok
    empty, total, memory = found["empty"], found["sum"], found["memory"]
    assert set(empty.stack_peak) == set(empty.heap_peak) == {0}
    assert empty.instructions.max() < 100
    assert empty.code_bytes.max() < 64
    assert set(empty.static_bytes) == {4}
    assert set(empty.heap_needed) == {0}
    # The sum is never read by the check, and must still be computed.
    small, large = total.groupby("size").instructions.mean() - empty.instructions.mean()
    assert small > 2000
    assert large / small == pytest.approx(4, rel=0.01)
    assert set(total.static_bytes) == {4 + 4000 + 4}
    assert set(memory.heap_peak) == {5000}
    assert memory.stack_peak.between(3000, 3300).all()
    assert memory.code_bytes.between(20_000, 20_400).all()


@pytest.mark.parametrize("board", ["host", "rv32"])
def test_whatever_goes_wrong_is_a_failed_sample_with_its_cause(bench, board):
    bench.add("wrong", check="return false;").add("refuses", "return NULL;")
    bench.add("unready", set_up="return false;").add("exits", "exit(3);")
    bench.add("crashes", "*(volatile int *)(n + 8) = 1; return &n;")
    bench.add("hangs", "for (volatile int spin = 1; spin;) {} return &n;")
    bench.add("flaky", "static int calls; if (++calls == 4) abort(); return &n;")
    bench.add("talks", 'printf("@1 done "); fflush(stdout); return &n;', top="#include <stdio.h>")
    run, found = bench.run(board, timeout_s=2, boots=1, iterations=5)
    statuses = {name: list(samples.status) for name, samples in found.items()}
    flaky = statuses.pop("flaky")
    # On the host a sample is the last of a burst of calls, so its warm-ups may crash already.
    assert flaky == ["ok", "ok", "ok", "crash", "ok"] if board == "rv32" else "crash" in flaky
    assert statuses == {
        "wrong": ["wrong-result"] * 5,
        "refuses": ["operation-failed"],
        "unready": ["set-up-failed"],
        "exits": ["exited"],
        "crashes": ["crash"],
        "hangs": ["timeout"],
        "talks": ["ok"] * 5,
    }
    assert "benchmark_set_up" in found["unready"].error.iloc[0]
    assert found["hangs"].failed_after_us.iloc[0] > 2e6
    assert all(
        any(f"/{name}/" in each for each in run.problems) for name in statuses.keys() - {"talks"}
    )


def test_what_has_no_room_is_a_finding(bench):
    bench.add("heap", "void *volatile block = malloc(200000); if (!block) exit(1); return &n;")
    bench.add("stack", "volatile char room[70000]; room[0] = 1; return &n;")
    bench.add("inputs", set_up="void *volatile block = malloc(200000); return block;")
    run, found = bench.run(boots=1)
    assert {name: list(samples.status) for name, samples in found.items()} == {
        "heap": ["does-not-fit"],
        "stack": ["does-not-fit"],
        "inputs": ["check-does-not-fit"],
    }
    assert "70,0" in found["stack"].error.iloc[0]
    assert run.ok


def test_it_can_call_wolfcrypt_and_be_built_in_a_profile_of_ones_own(bench):
    bench.add(
        "sha",
        'static byte out[32]; return wc_Sha256Hash((const byte *)"abc", 3, out) ? NULL : out;',
        check='return memcmp(result, "\\xba\\x78\\x16\\xbf", 4) == 0;',
        top="#include <wolfssl/options.h>\n#include <wolfssl/wolfcrypt/hash.h>",
    )
    profiles = {"o0": {"cflags": ["-O0"]}}
    run, found = bench.run(matrix={"profile": ["stock", "o0"]}, profiles=profiles)
    means = found["sha"].groupby("profile").instructions.mean()
    assert run.ok
    assert means["o0"] > 1.5 * means["stock"]


def test_on_a_board_behind_a_serial_port(bench, lab):
    bench.add("sum", SUM, **DATA).add("crashes", "*(volatile int *)8 = 1; return &n;")
    _, found = bench.run(lab.entry(lab.board()), matrix={"size": 100}, boots=1)
    assert list(found["sum"].status) == ["ok"] * 4
    assert set(found["sum"].static_bytes) == {8 + 4000 + 4}
    assert list(found["crashes"].status) == ["crash"]


def test_on_a_board_that_builds_its_own_images(bench):
    bench.add("sum", SUM, **DATA).add("crashes", "*(volatile int *)8 = 1; return &n;")
    with contextlib.closing(Sshd(bench.folder / "board")) as sshd:
        run, found = bench.run(sshd.board(), matrix={"size": 100}, boots=1)
        assert list(found["sum"].status) == ["ok"] * 4
        assert set(found["sum"].static_bytes) == {8 + 4000 + 4}
        assert list(found["crashes"].status) == ["crash"]
        assert "<b>sum</b> is sum.c" in run.report.read_text()
        with pytest.raises(qrig.InputError, match=f"{bench.folder}/sum.c:.*error"):
            bench.add("sum", "return nothing;").run(sshd.board())
