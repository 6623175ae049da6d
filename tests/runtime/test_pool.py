import hashlib
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.core.processes import Child
from support import c_programs

pytestmark = pytest.mark.builds


class Model:
    """The pool as docs/firmware.md describes it."""

    def __init__(self):
        self.key, self.credit, self.seeded, self.reserve = bytes(32), 0, False, b""
        self.hardware_bits, self.hardware_reads = -1, 0
        self.old_keys = []

    def _hash(self, message):
        return hashlib.blake2s(message, key=self.key).digest()

    def _rekey(self, message):
        self.old_keys.append(self.key)
        self.key = self._hash(message)

    def _inject(self, data, bits):
        self._rekey(b"\0" + data)
        self.credit = min(256, self.credit + min(bits, 8 * len(data)))
        self.seeded |= self.credit == 256

    def _extract(self, length):
        stream = b"".join(
            self._hash(b"\1" + i.to_bytes(8, "little")) for i in range(length // 32 + 1)
        )
        self._rekey(b"\2")
        self.credit = max(0, self.credit - 8 * length)
        return stream[:length]

    def _top_up(self):
        for _ in range(8):
            raw = bytes([self.hardware_reads % 256]) * 32
            self.hardware_reads += 1
            if self.hardware_bits >= 0:
                self._inject(raw, self.hardware_bits)
            if self.hardware_bits <= 0 or self.credit == 256:
                return

    def _top_up_if_low(self):
        if not self.seeded or self.credit < 128:
            self._top_up()

    def apply(self, verb, number, data):
        out = b""
        if verb == "hardware":
            self.hardware_bits = number
        elif verb == "isr":
            kept = max(0, len(self.reserve) - number)
            self.reserve, out = self.reserve[:kept], self.reserve[kept:]
        else:
            if verb == "add":
                self._inject(data, number)
            elif verb == "top_up":
                self._top_up()
            else:
                self._top_up_if_low()
                if self.seeded or verb == "best_effort":
                    out = self._extract(number)
            if self.seeded and len(self.reserve) < 64:
                self.reserve = self._extract(64)
                self._top_up_if_low()
        return self.credit, out


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    wrapped = ["qr_port_random", "qr_port_alloc"]
    return c_programs.with_core(
        tmp_path_factory.mktemp("c"), "pool_driver", wrap=wrapped, main=True
    )


def script(steps):
    return "".join(f"{verb} {number} {data.hex() or '-'}\n" for verb, number, data in steps)


def run(driver, *steps):
    """Returns the credit and the output after each step."""
    output = subprocess.check_output([driver], input=script(steps), text=True, timeout=60)
    pairs = (line.split(" ") for line in output.splitlines())
    return [(int(credit), bytes.fromhex(out)) for credit, out in pairs]


STEP = st.one_of(
    st.tuples(st.just("hardware"), st.sampled_from([-1, 0, 1, 32, 100, 256, 9999]), st.just(b"")),
    st.tuples(st.just("add"), st.integers(0, 300) | st.just(2**62), st.binary(max_size=300)),
    st.tuples(
        st.sampled_from(["get", "best_effort", "isr", "top_up"]), st.integers(0, 300), st.just(b"")
    ),
)


@settings(max_examples=150)
@given(st.lists(STEP, min_size=5, max_size=40))
def test_the_pool_matches_an_independent_model(driver, steps):
    model = Model()
    assert run(driver, *steps) == [model.apply(*step) for step in steps]


def test_key_material_waits_for_full_credit_but_best_effort_does_not(driver):
    get, isr = ("get", 16, b""), ("isr", 16, b"")
    steps = [
        ("best_effort", 16, b""),
        ("add", 255, b"x" * 64),
        get,
        isr,
        ("add", 1, b"y"),
        get,
        isr,
    ]
    assert [len(out) for _, out in run(driver, *steps)] == [16, 0, 0, 0, 0, 16, 16]


def test_credit_is_capped_by_the_claim_the_length_and_the_state(driver):
    steps = [("add", 0, b"x" * 99), ("add", 5, b"x" * 99), ("add", 10**6, b"xy")]
    assert [credit for credit, _ in run(driver, *steps)] == [0, 5, 21]
    # The first full injection is spent on the interrupt reserve.
    assert run(driver, *[("add", 10**6, b"x" * 999)] * 3)[-1][0] == 256


def test_output_given_before_seeding_costs_its_credit(driver):
    steps = [
        ("add", 200, b"x" * 32),
        ("best_effort", 20, b""),
        ("add", 200, b"y" * 32),
        ("get", 1, b""),
    ]
    assert run(driver, *steps)[-1] == (240, b"")


@pytest.mark.parametrize(("bits", "answers"), [(-1, False), (0, False), (32, True), (256, True)])
def test_the_pool_seeds_itself_only_from_hardware_that_vouches(driver, bits, answers):
    assert bool(run(driver, ("hardware", bits, b""), ("get", 8, b""))[-1][1]) is answers


@pytest.mark.parametrize(
    "last", [("get", 32, b""), ("add", 0, bytes(range(100, 132))), ("isr", 32, b"")]
)
def test_no_old_key_input_or_output_stays_in_memory(driver, last):
    steps, model = [("add", 256, bytes(range(200, 232))), ("get", 32, b""), last], Model()
    outputs = [model.apply(*step)[1] for step in steps]
    child = Child([driver], None)
    try:
        child.write(script(steps).encode())
        printed, deadline = b"", time.monotonic() + 60
        while printed.count(b"\n") < len(steps) and time.monotonic() < deadline:
            printed += child.read(deadline)
        assert c_programs.memory_holds(child.pid, model.key)
        secrets = [*model.old_keys[1:], *outputs, *(data for _, _, data in steps)]
        assert [s.hex() for s in secrets if s and c_programs.memory_holds(child.pid, s[:16])] == []
    finally:
        child.stop(patience=30)


def test_threads_and_interrupts_never_get_the_same_bytes(tmp_path):
    program = c_programs.with_core(tmp_path, "pool_race", main=True)
    draws = subprocess.check_output([program], text=True, timeout=120).split()
    assert len(set(draws)) == len(draws) >= 6200
    assert "0" * 16 not in draws
