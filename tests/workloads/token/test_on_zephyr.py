"""The token on the stand-in: where its entropy comes from, and what its flash keeps."""

import itertools
import queue
import time
from contextlib import ExitStack, closing, suppress

import pytest

from qrig.boards.zephyr.settings import PortSettings
from qrig.boards.zephyr.simulator.chip import Chip
from qrig.core.contents import ImageContents
from qrig.workloads.token import algorithms as tokens
from support.lab import put_in_flash, simulated_image
from support.zephyr_workspace import ESP32, Console, started
from workloads.token.console_card import (
    ADMIN,
    BLANK,
    MESSAGE,
    NO_ENTROPY,
    NO_ROOM,
    OK,
    PIN,
    STORAGE_FAILED,
    WRONG,
    Card,
)

pytestmark = pytest.mark.builds


def image(platform=ESP32, **settings):
    board = PortSettings(target="simulated", platform=platform, **settings)
    return board.firmware(ImageContents("fast", application="token"))


@pytest.fixture
def boot(tmp_path):
    """Each call cuts the power of the one board, and starts it again."""
    program = image(heap=65_536).build()
    with ExitStack() as power:

        def booted(store="token", **faults):
            power.close()
            card = Card(power.enter_context(started(program, flash=tmp_path / "flash", **faults)))
            assert store is None or card.open(store) == "ok"
            return card

        yield booted


@pytest.fixture
def public_key(boot):
    card = boot()
    assert (card.initialise(), card.generate()) == (OK, OK)
    return card.answer


def test_it_makes_keys_with_no_network(boot, public_key):
    assert "network=0" in boot(None).console.wait_for("@0 hello").split()
    card = boot()
    assert card.generate() == OK
    assert card.answer != public_key


def test_it_makes_no_key_on_a_boot_without_noise(boot):
    card = boot(adc_noise=0)
    assert card.initialise() == NO_ENTROPY
    assert card.read("0100") == BLANK
    assert boot().initialise() == OK
    assert boot(adc_noise=0).generate() == NO_ENTROPY


def test_a_key_outlasts_a_reboot_and_signs_without_noise(boot, public_key):
    boot(adc_noise=0).check_signs_with(public_key)


def test_a_pin_is_changed_without_noise(boot, public_key):
    assert boot(adc_noise=0).send("00240081", bytes([len(PIN)]) + PIN + WRONG) == OK
    card = boot()
    assert (card.unlock(PIN), card.unlock(WRONG)) == (0x63C2, OK)


def test_the_retry_counter_outlasts_reboots(boot, public_key):
    assert [boot().unlock(WRONG) for _ in range(3)] == [0x63C2, 0x63C1, 0x63C0]
    assert boot().unlock() == 0x6983


def test_a_campaigns_store_leaves_the_users_alone(boot, public_key):
    card = boot("bench")
    assert card.read("0100") == BLANK
    assert (card.initialise(), card.generate("ml-dsa-87"), card.sign()) == (OK, OK, OK)
    assert card.unlock(WRONG) == 0x63C2
    assert (card.send("00200083", ADMIN), card.send("00e60000")) == (OK, OK)
    assert card.read("0100") == BLANK
    assert (card.open("token"), card.tries) == ("ok", 3)
    card.check_signs_with(public_key)


def test_an_odd_name_is_refused_and_closes_the_store(boot, public_key):
    card = boot()
    for name in ("Token", "toke", "token/0", "../token", "x" * 300):
        assert (card.open("token"), card.open(name)) == ("ok", "bad-storage")
        assert card.unlock() == STORAGE_FAILED


@pytest.mark.parametrize(
    ("sectors", "status"), [(8, "bad-storage"), (23, "bad-storage"), (24, "ok")]
)
def test_a_partition_must_hold_two_full_stores(boot, sectors, status):
    assert boot(None, sectors=sectors).open("token") == status


@pytest.mark.parametrize("pin", [PIN, WRONG])
def test_no_pin_is_checked_unless_the_try_was_written(boot, public_key, pin):
    card = boot(write_error=1)
    assert card.unlock(pin) == STORAGE_FAILED
    assert card.send("00880000", MESSAGE) == 0x6982
    assert card.tries == 3


def test_a_power_cut_after_the_pin_was_checked_costs_the_try(boot, public_key):
    with pytest.raises(EOFError):
        boot(power_cut=2).unlock()
    assert boot().tries == 2


def test_a_read_error_does_not_make_the_token_blank(boot, public_key):
    # Opening the store is the first read.
    assert boot(read_error=2).initialise() == STORAGE_FAILED
    boot().check_signs_with(public_key)


def test_a_power_cut_at_any_write_of_a_new_key_leaves_one_that_signs(boot, public_key):
    kept = []
    for write in itertools.count(1):
        with suppress(EOFError):
            assert boot(power_cut=write).generate() == OK
            break
        card = boot()
        kept.append(card.read("7f49") == public_key)
        card.check_signs_with(card.answer)
    # Two to unlock, the key, the state, and then the old key's deletion.
    assert kept == [True, True, True, True, False]


def test_a_small_heap_keeps_its_key_if_a_new_one_could_not_sign(boot, public_key):
    card = boot()
    assert (card.generate("falcon-1024"), card.sign()) == (NO_ROOM, OK)


class Wire:
    """A simulated chip's serial line, as a Console needs it."""

    def __init__(self, chip):
        self._said = queue.SimpleQueue()
        chip.send, self.write = self._said.put, chip.receive

    def read(self, deadline):
        return self._said.get(timeout=max(0, deadline - time.monotonic()))


def test_a_simulated_chip_keeps_its_own_token_through_other_images():
    def flash(chip, firmware):
        console = Console(Wire(chip))
        put_in_flash(chip, firmware.build().with_suffix(".bin").read_bytes())
        while f"build={firmware.build_id}" not in console.wait_for("@0 hello"):
            pass
        return Card(console)

    with closing(Chip("esp32", 1)) as chip, closing(Chip("esp32", 2)) as other:
        card = flash(chip, image())
        assert (card.open("token"), card.initialise(), card.unlock(WRONG)) == ("ok", OK, 0x63C2)
        flash(chip, simulated_image())
        for each, tries in ((chip, 2), (other, 0)):
            card = flash(each, image())
            assert (card.open("token"), card.tries) == ("ok", tries)


def test_the_rigs_stack_is_only_for_primitives():
    assert image(stack=8192).build_id == image().build_id


def test_the_trial_runs_on_a_simulated_board(lab):
    matrix = {"algorithm": ["ecdsa-p384", "ml-dsa-87"]}
    outcome = lab.run_boards(
        {"sim": lab.entry(lab.board(flashed=False))},
        {"trials": "token", "iterations": 2, "matrix": matrix},
    )
    assert outcome.run.ok, outcome.run.problems
    found = [(each["algorithm"], each["op"], each["status"]) for each in outcome.samples]
    assert sorted(found) == sorted(itertools.product(matrix["algorithm"], tokens.OPS, ["ok"] * 2))
