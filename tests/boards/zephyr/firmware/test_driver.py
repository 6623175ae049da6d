"""The entropy driver and the clock, called from a program that takes the agent's place."""

import errno
import os
import subprocess
from pathlib import Path

import pytest

WRAP = 1 << 32
HERTZ = 240_000_000


@pytest.fixture(scope="module")
def run(agent, tmp_path_factory):
    program = tmp_path_factory.mktemp("steps") / "steps"
    includes = [agent.out, agent.folder / "zephyr/include", agent.port / "include"]
    includes.append(agent.folder / "targets/runtime/include")
    libraries = [agent.out / "libkernel.a", *(agent.folder / "build/modules/qrig").rglob("*.a")]
    subprocess.run(
        [
            *("cc", "-Wall", "-Wextra", "-Werror", Path(__file__).parent / "c/steps.c"),
            *(f"-I{folder}" for folder in includes),
            *("-Wl,--whole-archive", *libraries, "-Wl,--no-whole-archive"),
            *("-Wl,-u,standin_free_ram", agent.out / "snippets.ld"),
            *("-no-pie", "-pthread", "-Wl,--gc-sections,--wrap=main", "-o", program),
        ],
        check=True,
        timeout=120,
    )

    def results(steps, **faults):
        settings = {f"QRIG_STANDIN_{name.upper()}": value for name, value in faults.items()}
        env = os.environ | settings | {"STEPS": steps}
        said = subprocess.check_output(
            [program], stdin=subprocess.DEVNULL, env=env, text=True, timeout=120
        )
        assert "FATAL" not in said
        return [int(line[2:]) for line in said.splitlines() if line.startswith("= ")]

    return results


@pytest.mark.parametrize(
    ("call", "success"), [("get:256", 0), ("!get:48", 0), ("isr:48", 48), ("!isr:48", 48)]
)
def test_the_driver_is_seeded_before_the_radio_is_on(run, call, success):
    status, distinct, ready = run(f"{call} distinct:0:48 ready")
    assert (status, ready) == (success, 1)
    assert distinct > 30


def test_no_two_boots_give_the_same_first_bytes(run):
    assert len({run("get:8 number")[1] for _ in range(3)}) == 3
    # The hardware alone does.
    assert len({run("hardware-bits number")[1] for _ in range(3)}) == 1


@pytest.mark.parametrize("call", ["get:32", "!get:32", "isr:32", "!isr:32"])
def test_an_unseeded_pool_gives_nothing(run, call):
    assert run(f"{call} ready", adc_noise="0") == [-errno.EIO, 0]


def test_without_the_radio_an_interrupt_gets_the_reserve_and_no_more(run):
    assert run("get:1 !isr:256 !get:1") == [0, 64, -errno.EIO]


def test_hardware_bytes_earn_credit_once_the_radio_is_on(run):
    assert run("hardware-bits join hardware-bits ready") == [0, 0, 256, 1]


def test_a_dozing_radio_seeds_the_pool_as_it_joins_and_earns_nothing_after(run):
    steps = "join:1 ready hardware-bits join:0 hardware-bits"
    assert run(steps, adc_noise="0") == [0, 1, 0, 0, 256]
    assert run("join ready hardware-bits", power_save="stuck", adc_noise="0") == [0, 1, 0]


def test_an_interrupt_takes_the_reserve_first_and_the_hardware_makes_up_the_rest(run):
    assert run("join !isr:16 reserve") == [0, 16, 48]
    _, given, distinct, left = run("join !isr:512 distinct:256:512 reserve")
    assert (given, left) == (512, 0)
    assert distinct > 100


@pytest.mark.parametrize(
    ("length", "claimed", "credited"), [(16, 0, 0), (16, 100, 100), (4, 200, 32), (31, 9999, 248)]
)
def test_injection_credits_no_more_than_was_claimed_or_given(run, length, claimed, credited):
    assert run(f"add:{length}:{claimed} credit ready", adc_noise="0") == [0, credited, 0]


def test_injection_seeds_the_pool_without_a_radio(run):
    assert run("add:32:256 ready get:32", adc_noise="0") == [0, 1, 0]


@pytest.mark.parametrize(
    ("steps", "error"),
    [
        ("add:0:8", errno.EINVAL),
        ("add-null:16:8", errno.EINVAL),
        ("use-null add:16:8", errno.ENODEV),
        ("use-unready add:16:8", errno.ENODEV),
        ("use-hardware add:16:8", errno.ENOTSUP),
        ("!add:16:8", errno.ENOTSUP),
    ],
)
def test_a_refused_injection_says_why_and_credits_nothing(run, steps, error):
    assert run(f"{steps} credit", adc_noise="0")[-2:] == [-error, 0]


@pytest.mark.parametrize(
    "cycles",
    [512, WRAP // 2, WRAP - 1, WRAP, WRAP + 1, WRAP + 512, 3 * WRAP - 1, 400 * 86_400 * HERTZ],
)
def test_a_span_across_the_wrap_is_right_however_long_it_goes_unread(run, cycles):
    start, end = run(f"clock:{0xFFFFFF00} clock:{0xFFFFFF00 + cycles}")
    assert abs(end - start - cycles * 10**9 // HERTZ) <= 1


def test_many_short_spans_add_up_across_several_wraps(run):
    step = 7 * HERTZ
    times = run(" ".join(f"clock:{0xFFFFFF00 + i * step}" for i in range(20)))
    assert [time - times[0] for time in times] == [i * 7 * 10**9 for i in range(20)]
