"""The chain, the sessions, typed origins and the client."""

import contextlib
import socket
import threading
import time
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from hypothesis import given
from hypothesis import strategies as st

from qrig import InputError, QrigError
from qrig.workloads.token.webeid import (
    Browser,
    Validator,
    proper_challenge,
    proper_origin,
    signatures,
)
from qrig.workloads.token.webeid.sessions import LOGIN_SECONDS, Sessions
from support.paths import DATA
from workloads.token.holders import (
    AUTHORITY,
    IS_CA,
    SERVER,
    UNKNOWN,
    holder_of,
    new_ca,
    reason_for,
    usage,
)

ORIGIN, CHALLENGE = "https://login.example", "c" * 44


def validate(issuer, trusted, intermediates=()):
    holder = holder_of("ecdsa-p384")
    cas, between = ([ca.certificate for ca in each] for each in (trusted, intermediates))
    validator = Validator(ORIGIN, cas, ["p384"], intermediates=between)
    return validator.validate(
        holder.token(ORIGIN, CHALLENGE, holder.certified_by(issuer)), CHALLENGE
    )


@pytest.mark.parametrize(
    "fault",
    [
        {"days": (-9, -2)},
        {"days": (2, 9)},
        {"extensions": []},
        {"extensions": [x509.BasicConstraints(ca=False, path_length=None)]},
        {"extensions": [IS_CA, usage("digital_signature")]},
        {"extensions": [IS_CA, SERVER]},
        {"extensions": [IS_CA, UNKNOWN]},
        {"extensions": [IS_CA, x509.NameConstraints([x509.DNSName("a.example")], None)]},
        {"kind": ed25519.Ed25519PrivateKey},
    ],
)
def test_an_unfit_ca_is_refused_anywhere_in_the_chain(fault):
    root = new_ca("root")
    middle = new_ca("middle", root, **fault)
    assert reason_for(validate, middle, [root], [middle]) == "unfit-ca"
    root = new_ca("root", **fault)
    middle = new_ca("middle", root)
    assert reason_for(validate, middle, [root], [middle]) == "unfit-ca"


def test_a_cas_path_length_holds():
    root = new_ca("root", extensions=[x509.BasicConstraints(ca=True, path_length=1)])
    first = new_ca("first", root)
    second = new_ca("second", first)
    assert validate(first, [root], [first, second]).certificate.issuer == "first"
    assert reason_for(validate, second, [root], [first, second]) == "unfit-ca"


def test_an_intermediate_is_not_trusted_by_itself():
    loner = new_ca("loner")
    assert reason_for(validate, loner, [new_ca("root")], [loner]) == "untrusted-certificate"


def test_four_intermediates_are_the_most():
    chain = [new_ca("root")]
    for number in range(5):
        chain.append(new_ca(str(number), chain[-1]))
    assert validate(chain[4], chain[:1], chain[1:]).certificate.issuer == "3"
    assert reason_for(validate, chain[5], chain[:1], chain[1:]) == "untrusted-certificate"


def test_an_unfit_namesake_does_not_hide_a_sound_ca():
    policies = x509.CertificatePolicies([x509.PolicyInformation(UNKNOWN.oid, None)])
    old, new = new_ca("root", days=(-9, -2)), new_ca("root", extensions=[IS_CA, policies])
    assert validate(new, [old, new]).name == validate(new, [new, old]).name == "Zoë"


def test_a_refusal_names_the_ca_that_may_not_issue():
    root = new_ca("root", extensions=[IS_CA, SERVER])
    with pytest.raises(
        QrigError, match=r"unfit: 'root' may not issue certificates for logging in$"
    ):
        validate(root, [root])


def test_a_users_certificate_does_not_vouch_for_itself():
    holder = holder_of("ecdsa-p384")
    own, token = x509.load_der_x509_certificate(holder.certificate), holder.token(ORIGIN, CHALLENGE)
    for cas in ([own], [own, new_ca("root").certificate]):
        validator = Validator(ORIGIN, cas, ["p384"])
        assert reason_for(validator.validate, token, CHALLENGE) == "untrusted-certificate"


@pytest.mark.builds
@pytest.mark.parametrize("stored", sorted(DATA.glob("*/logins/*.json")), ids=lambda path: path.stem)
def test_a_certificate_that_a_release_issued_logs_in(stored):
    cas = x509.load_pem_x509_certificates(stored.with_name("cas.pem").read_bytes())
    then = cas[0].not_valid_before_utc + timedelta(days=2)
    validate, token = Validator(ORIGIN, cas).validate, stored.read_text()
    if "ES512" not in token:
        assert validate(token, CHALLENGE, then).name == "Zoë"
        return
    # That release signed under another name and hash. The signature is the last thing checked.
    assert reason_for(validate, token, CHALLENGE, then) == "algorithm-mismatch"
    assert reason_for(validate, token.replace("ES512", "ES384"), CHALLENGE, then) == "bad-signature"


def test_liboqs_is_wanted_only_for_falcon_and_at_the_start(monkeypatch):
    wanted = []
    monkeypatch.setattr(signatures, "liboqs", lambda: wanted.append(True))
    Validator(ORIGIN, [AUTHORITY.certificate], ["ml-dsa-87", "ecdsa-p384"])
    assert not wanted
    Validator(ORIGIN, [AUTHORITY.certificate], ["Falcon 1024"])
    assert wanted


@pytest.mark.builds
@pytest.mark.parametrize("algorithm", ["ml-dsa-87", "falcon-1024", "ecdsa-p384"])
def test_a_key_or_signature_of_the_wrong_length_verifies_nothing(algorithm):
    holder = holder_of(algorithm)
    key, signature = holder.public_key, holder.sign(b"m\0m")
    assert signatures.verify_signature(algorithm, key, b"m\0m", signature)
    assert not signatures.verify_signature(algorithm, key, b"m\0n", signature)
    for wrong in (b"", key[:-1], key + b"\0"):
        assert not signatures.verify_signature(algorithm, wrong, b"m\0m", signature)
    for wrong in (b"", signature[:-1], signature + b"\1", bytes(len(signature))):
        assert not signatures.verify_signature(algorithm, key, b"m\0m", wrong)


def test_a_flood_drops_the_oldest_challenge_and_logs_nobody_out():
    now = 0
    sessions = Sessions(300, most=3, clock=lambda: now)
    user = sessions.log_in("", "Zoë")
    waiting = [sessions.new_challenge("") for _ in range(4)]
    assert reason_for(sessions.take_challenge, waiting[0][0]) == "no-challenge"
    now = 300
    assert sessions.take_challenge(waiting[1][0]) == waiting[1][1]
    now = 301
    assert reason_for(sessions.take_challenge, waiting[2][0]) == "challenge-expired"
    assert sessions.user(user) == "Zoë"
    now = LOGIN_SECONDS + 1
    assert sessions.user(user) is None


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Login.Example:443/\r\n", ORIGIN),
        ("https://login.example:80", ORIGIN + ":80"),
        ("http://localhost:80", "http://localhost"),
        ("http://[0::1]:8087/", "http://[::1]:8087"),
    ],
)
def test_an_origin_is_spelt_as_a_browser_does(typed, origin):
    assert proper_origin(typed) == origin


@pytest.mark.parametrize(
    "typed",
    [
        *("", "login.example", "http://login.example", "http://127.0.0.1.example"),
        *(f"{ORIGIN}/path", f"{ORIGIN}:0", f"{ORIGIN}:65536", "https://a@b.example"),
        *("https://zoë.example", "https://a..example", "https://[:::]"),
    ],
)
def test_what_is_no_origin_is_bad_input(typed):
    with pytest.raises(InputError, match="origin"):
        proper_origin(typed)


@given(st.from_regex(r"https?://[a-cA-C0-9.:\[\]]{1,12}/?", fullmatch=True))
def test_a_proper_origin_stays_as_it_is(typed):
    try:
        origin = proper_origin(typed)
    except InputError:
        return
    assert proper_origin(origin) == origin


def test_a_challenge_has_44_to_128_visible_characters():
    assert proper_challenge(f" {CHALLENGE}\r\n") == CHALLENGE
    for typed in ("c" * 43, "c" * 129, "é" * 44, f"{CHALLENGE} c"):
        with pytest.raises(InputError, match="challenge"):
            proper_challenge(typed)


@contextlib.contextmanager
def answering(pieces, pause=0):
    """A server that sends these, whatever it is asked."""

    def answer():
        with listener.accept()[0] as link, contextlib.suppress(OSError):
            link.recv(4096)
            for piece in pieces:
                link.sendall(piece)
                time.sleep(pause)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        (thread := threading.Thread(target=answer)).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.join(60)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"HTTP/1.0 302 Found\r\nLocation: /elsewhere\r\n\r\n", "status 302"),
        (b"HTTP/1.0 200 OK\r\n\r\n<html>", "Is it a login service"),
        (b'HTTP/1.0 200 OK\r\n\r\n{"nonce": "short"}', "does not allow"),
        (b'HTTP/1.0 403 No\r\n\r\n{"reason": "no", "message": "\\u001b[2J"}', r"^\?\[2J$"),
        (b"HTTP/1.0 200 OK\r\n\r\n" + bytes(70_000), "too long"),
        (b"", "cannot reach"),
    ],
    ids=range(6),
)
def test_the_browser_explains_a_strange_server(reply, words):
    with (
        answering([reply]) as url,
        Browser(url, 60) as browser,
        pytest.raises(QrigError, match=words),
    ):
        browser.challenge()


def test_a_server_that_trickles_meets_the_deadline():
    with (
        answering([b"HTTP/1.1 200 OK\r\nSlow: ", *[b"x"] * 3000], pause=0.02) as url,
        Browser(url, 0.2) as browser,
        pytest.raises(QrigError, match=r"did not answer in 0\.2 s"),
    ):
        browser.challenge()
