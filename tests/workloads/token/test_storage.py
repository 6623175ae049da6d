"""What the token keeps: across power cuts, damage, boards and versions."""

import contextlib
import itertools
import shutil
from pathlib import Path

import pytest

from qrig.boards.rv32.storage_file import StorageFile
from qrig.device.faults import BoardFaultError
from qrig.workloads.token import webeid
from qrig.workloads.token.apdus import CardError
from qrig.workloads.token.card import ADMIN, OWNER, StorageRefusedError
from support import c_programs
from support.paths import DATA
from workloads.token.cards import (
    ADMIN_CODE,
    PIN,
    VALUE,
    personalise,
    powered,
    signature_of,
    token_image,
)

pytestmark = pytest.mark.builds

OLD, NEW = b"old certificate" * 80, b"new certificate" * 90
STORED = sorted((DATA).glob("token-format-*.bin"))


@pytest.fixture
def storage(tmp_path):
    with powered(path := tmp_path / "token.bin") as card:
        personalise(card, certificate=OLD)
    return path


@pytest.fixture(scope="module")
def cuttable(tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("cuts"), ("main.c", "storage.c")
    source = Path(__file__).with_name("cuts_power.c")
    return c_programs.with_application(folder, source, token_image(), *ports, wrap=["fsync"])


@pytest.fixture
def after_each_cut(storage, cuttable, monkeypatch):
    """Gives the token as each possible cut leaves it, and last as no cut does."""

    def cards(action):
        original = storage.read_bytes()
        for step in itertools.count(1):
            storage.write_bytes(original)
            monkeypatch.setenv("CUT_AT", str(step))
            was_cut = False
            try:
                with powered(storage, program=cuttable) as card, contextlib.suppress(CardError):
                    action(card)
            except BoardFaultError:
                was_cut = True
            with powered(storage) as card:
                yield card
            if not was_cut:
                return

    return cards


def signs(card, pin=PIN):
    return webeid.verify_signature("ecdsa-p384", card.public_key(), VALUE, signature_of(card, pin))


def test_a_try_is_counted_before_the_pin_is_checked_whether_right_or_wrong(after_each_cut):
    def tries(pin):
        return [
            card.state().tries[OWNER] for card in after_each_cut(lambda c: c.unlock(OWNER, pin))
        ]

    assert tries(PIN) == [3, 2, 2, 3, 3]
    assert tries(b"0000") == [3, 2, 2]


def test_a_cut_while_the_pin_changes_leaves_the_key_under_the_old_or_the_new(after_each_cut):
    working = []
    for card in after_each_cut(lambda card: card.change_code(OWNER, PIN, b"5678")):
        try:
            assert signs(card)
            working.append(PIN)
        except CardError:
            assert signs(card, b"5678")
            working.append(b"5678")
    assert [pin for pin, _ in itertools.groupby(working)] == [PIN, b"5678"]


def test_a_cut_while_issuing_leaves_a_whole_key_and_never_anothers_certificate(
    after_each_cut, storage
):
    def issue(card):
        card.unlock(ADMIN, ADMIN_CODE)
        card.generate("ecdsa-p384")
        card.store_certificate(NEW)

    with powered(storage) as card:
        old_key = card.public_key()
    seen = []
    for card in after_each_cut(issue):
        assert signs(card)
        seen.append(
            (card.public_key() == old_key, card.state().has_certificate and card.certificate())
        )
    assert [each for each, _ in itertools.groupby(seen)] == [
        (True, OLD),
        (False, False),
        (False, NEW),
    ]


@pytest.mark.parametrize("target", ["host", "rv32"])
def test_if_the_count_cannot_be_written_no_pin_is_checked(storage, target):
    Path(f"{storage}.partial").mkdir()
    with powered(storage, target) as card:
        for pin in (PIN, b"0000"):
            with pytest.raises(CardError, match="cannot be written"):
                card.unlock(OWNER, pin)
        with pytest.raises(CardError, match="locked"):
            card.sign(VALUE)


@pytest.mark.parametrize(("record", "action"), [(0, signature_of), (9, signature_of), (25, None)])
def test_damage_is_named_and_is_not_taken_for_a_wrong_pin(storage, record, action):
    with contextlib.closing(StorageFile(storage)) as file:
        data = bytearray(file.records[record])
        data[30] ^= 1
        file.write(record, bytes(data))
    with powered(storage) as card, pytest.raises(CardError, match="damaged"):
        action(card) if action else card.certificate()


@pytest.mark.parametrize("target", ["host", "rv32"])
@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: data[:19] + b"\2" + data[20:], "newer qrig"),
        (lambda data: data[:22] + b"\2" + data[23:], "newer qrig"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_and_kept(storage, target, spoil, complaint):
    storage.write_bytes(spoilt := spoil(storage.read_bytes()))
    with pytest.raises(StorageRefusedError, match=complaint), powered(storage, target):
        pass
    assert storage.read_bytes() == spoilt


@pytest.mark.parametrize("second", ["host", "rv32"])
def test_two_agents_never_share_a_counter(storage, second):
    with (
        powered(storage),
        pytest.raises(StorageRefusedError, match="in use"),
        powered(storage, second),
    ):
        pass


def test_one_file_serves_both_boards(storage):
    with powered(storage, "rv32") as card:
        card.change_code(OWNER, PIN, b"5678")
    with powered(storage) as card:
        assert signs(card, b"5678")
    assert storage.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_storage_from_an_earlier_version_opens_whole(stored, tmp_path):
    """Never regenerate these: add one for each new format."""
    with powered(shutil.copy(stored, tmp_path)) as card:
        assert card.state().tries == {OWNER: 2, ADMIN: 10}
        facts = webeid.read_certificate(card.certificate())
        assert (facts.name, facts.algorithm) == ("Stored token", "ml-dsa-87")
        assert webeid.verify_signature("ml-dsa-87", facts.public_key, VALUE, signature_of(card))
        card.unblock(ADMIN_CODE, PIN)
