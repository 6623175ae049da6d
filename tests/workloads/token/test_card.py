"""The token's firmware, one APDU at a time."""

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mldsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.workloads.token import webeid
from qrig.workloads.token.apdus import CardError
from qrig.workloads.token.card import ADMIN, OWNER
from support.c_programs import memory_holds
from workloads.token.cards import (
    ADMIN_CODE,
    PIN,
    VALUE,
    personalise,
    powered,
    secrets_in,
    signature_of,
)

pytestmark = pytest.mark.builds


@pytest.fixture
def storage(tmp_path):
    return tmp_path / "token.bin"


@pytest.fixture
def card(storage):
    with powered(storage) as found:
        found.key = personalise(found)
        found.link.exchange(bytes.fromhex("0020ff83"))
        yield found


def word(card, apdu):
    return f"{card.link.exchange(bytes.fromhex(apdu))[1]:04x}"


def refusal(call, *arguments):
    with pytest.raises(CardError) as caught:
        call(*arguments)
    return f"{caught.value.word:04x}"


@pytest.mark.parametrize("target", ["host", "rv32"])
def test_cryptography_verifies_ml_dsa_and_ecdsa(storage, target):
    with powered(storage, target) as card:
        key = mldsa.MLDSA87PublicKey.from_public_bytes(personalise(card, "ml-dsa-87"))
        key.verify(signature_of(card), VALUE)
        card.unlock(ADMIN, ADMIN_CODE)
        key = ec.EllipticCurvePublicKey.from_encoded_point(
            ec.SECP384R1(), card.generate("ecdsa-p384")
        )
        signatures = {signature_of(card) for _ in range(2)}
    assert len(signatures) == 2
    for raw in signatures:
        der = encode_dss_signature(int.from_bytes(raw[:48]), int.from_bytes(raw[48:]))
        key.verify(der, VALUE, ec.ECDSA(hashes.SHA384()))


def test_liboqs_verifies_falcon_from_a_board_with_128_kib_of_heap(storage):
    webeid.prepare(["falcon-1024"])
    with powered(storage, "rv32") as card:
        key, signatures = personalise(card, "falcon-1024"), []
        while len(set(map(len, signatures))) < 2 and len(signatures) < 12:
            signatures.append(signature_of(card))
    assert len(set(map(len, signatures))) == 2
    assert all(webeid.verify_signature("falcon-1024", key, VALUE, each) for each in signatures)
    assert not webeid.verify_signature("falcon-1024", key, bytes(128), signatures[0])
    with powered(storage, "rv32", heap=100_000) as card:
        assert refusal(signature_of, card) == "6a84"


def test_one_pin_gives_one_signature_and_each_role_has_only_its_own_rights(card):
    assert refusal(card.sign, VALUE) == "6982"
    signature_of(card)
    assert refusal(card.sign, VALUE) == "6982"
    card.unlock(OWNER, PIN)
    assert refusal(card.generate, "ml-dsa-87") == "6982"
    assert refusal(card.store_certificate, b"other") == refusal(card.erase) == "6982"
    card.unlock(ADMIN, ADMIN_CODE)
    assert refusal(card.sign, VALUE) == "6982"
    assert refusal(card.initialise, ADMIN_CODE, PIN) == "6985"
    card.unlock(OWNER, PIN)
    assert refusal(card.unlock, OWNER, b"4321") == "63c2"
    assert refusal(card.sign, VALUE) == "6982"


def test_a_blocked_pin_stays_blocked_until_the_administrator_sets_another(storage):
    with powered(storage) as card:
        key = personalise(card)
        assert [refusal(card.unlock, OWNER, b"0000") for _ in range(2)] == ["63c2", "63c1"]
        card.unlock(OWNER, PIN)
        assert [refusal(card.change_code, OWNER, b"0000", PIN) for _ in range(3)][-1] == "63c0"
    with powered(storage) as card:
        assert refusal(card.unlock, OWNER, PIN) == word(card, "00200081") == "6983"
        assert refusal(card.unblock, b"not the code", b"5678") == "63c9"
        card.unblock(ADMIN_CODE, b"5678")
        assert refusal(card.unlock, OWNER, PIN) == "63c2"
        assert webeid.verify_signature("ecdsa-p384", key, VALUE, signature_of(card, b"5678"))
        assert card.state().tries == {OWNER: 3, ADMIN: 10}


def test_a_token_whose_administrator_is_blocked_can_only_be_erased(card, storage):
    for _ in range(10):
        refusal(card.unlock, ADMIN, b"not the code")
    assert refusal(card.unblock, ADMIN_CODE, PIN) == "6983"
    card.erase()
    assert not card.state().is_initialised
    assert storage.stat().st_size == 20 + 2 * 33


def test_a_new_key_drops_the_old_ones_certificate(card):
    card.unlock(ADMIN, ADMIN_CODE)
    assert card.generate("ecdsa-p384") == card.public_key() != card.key
    assert refusal(card.certificate) == "6a88"


@pytest.mark.parametrize("algorithm", ["ml-dsa-87", "ecdsa-p384"])
def test_the_private_key_is_stored_sealed_and_lingers_nowhere(storage, algorithm):
    with powered(storage) as card:
        public = personalise(card, algorithm)
    storage_key, private = secrets_in(storage, 0, PIN, len(public))
    assert secrets_in(storage, 1, ADMIN_CODE, len(public)) == (storage_key, private)
    if algorithm == "ecdsa-p384":
        point = ec.derive_private_key(int.from_bytes(private), ec.SECP384R1()).public_key()
        assert point == ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP384R1(), public)
    secret = private[32:48]  # ML-DSA's first 32 bytes are public
    assert secret not in storage.read_bytes()
    assert storage_key not in storage.read_bytes()
    with powered(storage) as card:
        card.change_code(OWNER, PIN, pin := b"a long and rare PIN")
        card.unlock(OWNER, pin)
        assert memory_holds(card.console.pid, storage_key)
        card.sign(VALUE)
        for needle in (secret, storage_key, pin, pin.hex().encode()):
            assert not memory_holds(card.console.pid, needle)


def test_an_object_of_any_size_crosses_in_pieces(card):
    card.unlock(ADMIN, ADMIN_CODE)

    @settings(max_examples=15)
    @given(st.sampled_from([1, 255, 256, 257, 510, 512, 1024, 1025, 8192]) | st.integers(1, 8192))
    def check(size):
        card.store_certificate(data := bytes(n * 7 % 251 for n in range(size)))
        assert card.certificate() == data

    check()
    before = card.certificate()
    assert refusal(card.store_certificate, bytes(8193)) == "6a84"
    assert card.certificate() == before


def test_an_answer_comes_in_the_sizes_asked_for(card):
    assert card.link.exchange(bytes.fromhex("00ca7f49")) == (b"", 0x6100 + 97)
    assert card.link.exchange(bytes.fromhex("00c0000060")) == (card.key[:96], 0x6101)
    assert card.link.exchange(bytes.fromhex("00c0000000")) == (card.key[96:], 0x9000)
    assert word(card, "00ca7f2101") == "6100"
    assert [word(card, "00200081"), word(card, "00c0000000")] == ["63c3", "6985"]


MALFORMED = {
    "": "6700",
    "00ca7f": "6700",
    "002000810431323334ffff": "6700",
    "0020008105313233": "6700",
    "0020008100000431323334": "6700",  # an extended length
    "80ca010000": "6e00",
    "00b0000000": "6d00",
    "002000820431323334": "6a86",
    "00880001": "6a86",
    "00ca7f4800": "6a88",  # where a private key might be
    "0020008103313233": "6a80",
    "00240081020931": "6a80",
    "00240081": "6a80",
    "004700000381010100": "6a80",
    "008800000100": "6700",
    "00a4040002abcd": "6a82",
    "102000810431323334": "6884",
    "00c0000000": "6985",
}


def test_a_malformed_command_gets_its_status_word_and_costs_no_try(card):
    assert {apdu: word(card, apdu) for apdu in MALFORMED} == MALFORMED
    assert [word(card, "10da7f210100"), word(card, "00ca010000")] == ["9000", "6883"]
    assert card.state().tries == {OWNER: 3, ADMIN: 10}


def test_no_command_without_a_code_signs_or_changes_the_key(card):
    headers = st.tuples(
        st.sampled_from([b"\x00", b"\x10"]),
        st.sampled_from([b"\xa4", b"\x44", b"\xe6", b"\x47", b"\x88", b"\xca", b"\xda", b"\xc0"]),
        st.sampled_from([b"\0\0", b"\x04\0", b"\x7f\x21", b"\x7f\x49", b"\x01\0"]),
    ).map(b"".join)
    data = st.binary(max_size=40) | st.sampled_from([VALUE, b"\x80\x01\x03"])
    bodies = data.map(lambda each: bytes([len(each)]) + each + b"\0") | st.binary(max_size=8)
    certificate = card.certificate()

    @settings(max_examples=300)
    @given(headers, bodies)
    def check(header, body):
        answer, _ = card.link.exchange(header + body)
        assert any(answer in public for public in (certificate, card.key, b"\1\3\3\x0a\1"))

    check()
    card.link.exchange(b"")
    assert (card.public_key(), card.certificate()) == (card.key, certificate)
