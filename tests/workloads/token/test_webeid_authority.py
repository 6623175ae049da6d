"""The CA, its folder, and the service that is started from one."""

import socket
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig import InputError, QrigError
from qrig.workloads.token.algorithms import ALGORITHMS
from qrig.workloads.token.login_service import serve_logins
from qrig.workloads.token.webeid import Authority, Browser, check_request, read_certificate
from workloads.token.holders import AUTHORITY, holder_of, new_ca, reason_for


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.builds
@pytest.mark.parametrize("sig", ["ml-dsa-87", "ecdsa-p384"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_certificate_holds_the_raw_key_and_fits_the_token(sig, algorithm):
    authority, key, name = Authority.new(sig), holder_of(algorithm).public_key, "é" * 32
    der = authority.issue(algorithm, key, name, 30)
    read = read_certificate(der)
    assert (read.name, read.algorithm, read.public_key) == (name, algorithm, key)
    assert read.issuer == f"qrig {sig} token CA"
    assert abs(read.not_after - read.not_before - timedelta(days=31)) < timedelta(seconds=1)
    assert len(der) <= 8192
    parsed = x509.load_der_x509_certificate(der)
    parsed.verify_directly_issued_by(authority.certificate)
    if algorithm == "falcon-1024":
        assert parsed.public_key_algorithm_oid.dotted_string == "1.3.9999.3.14"
    else:
        info = parsed.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        assert info.endswith(key)


@settings(max_examples=40)
@given(st.text(max_size=40) | st.sampled_from(['a,CN=b+O="c"', "<script>", "#00", "\\"]))
def test_a_name_is_refused_beforehand_or_read_back(typed):
    try:
        name = check_request(typed, 1)
    except InputError:
        return
    der = AUTHORITY.issue("ecdsa-p384", holder_of("ecdsa-p384").public_key, typed)
    assert read_certificate(der).name == name


@pytest.mark.parametrize(
    ("name", "days"), [(" ", 1), ("a\nb", 1), ("\udcff", 1), ("é" * 33, 1), ("a", 0), ("a", 3651)]
)
def test_a_bad_request_is_bad_input(name, days):
    with pytest.raises(InputError, match="certificate"):
        check_request(name, days)


def test_a_damaged_key_gets_no_certificate():
    for algorithm, key in [("ecdsa-p384", b"\4" + bytes(96)), ("falcon-1024", bytes(1793))]:
        with pytest.raises(QrigError, match="not a public key"):
            AUTHORITY.issue(algorithm, key, "Zoë")


def test_the_folder_keeps_one_ca_and_guards_its_key(tmp_path):
    first = Authority.open_or_create(tmp_path)
    assert Authority.open_or_create(tmp_path, "ecdsa-p384").certificate == first.certificate
    assert (tmp_path / "ca.key").stat().st_mode & 0o777 == 0o600


@pytest.mark.needs_workload("qkd")
def test_the_key_managers_leave_the_folder_alone(tmp_path):
    from qrig.workloads.qkd.kme import prepare_pki

    Authority.open_or_create(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="never overwritten"):
        prepare_pki(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("is_ours", "file", "text", "words"),
    [
        (False, "ca.key", "mine", "never overwritten"),
        (False, "pki.json", "{}", "entropy server"),
        (False, "kme.json", "{}", "key managers"),
        (True, "token-ca.json", '{"format": 2}', "newer qrig"),
        (True, "token-ca.json", "", "damaged"),
        (True, "ca.key", "", "Restore it"),
        (True, "ca.pem", AUTHORITY.certificate.public_bytes(Encoding.PEM).decode(), "not the key"),
    ],
    ids=range(7),
)
def test_a_foreign_or_damaged_folder_is_left_alone(tmp_path, is_ours, file, text, words):
    if is_ours:
        Authority.open_or_create(tmp_path)
    (tmp_path / file).write_text(text)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=words):
        Authority.open_or_create(tmp_path)
    assert contents(tmp_path) == before


def test_the_service_trusts_its_folder_or_else_the_given_files(tmp_path):
    holder, file = holder_of("ecdsa-p384"), tmp_path / "saved on Windows.pem"
    options = {"pki": tmp_path / "pki", "port": 0, "algorithms": "P-384"}
    with serve_logins(**options) as service, Browser(service.url, 60) as browser:
        own = Authority.open_or_create(options["pki"]).issue("ecdsa-p384", holder.public_key, "Al")
        assert holder.log_in(browser, own) == "Al"
        assert reason_for(holder.log_in, browser) == "untrusted-certificate"
    with pytest.raises(QrigError, match="the login service was ended"):
        service.check()
    pem = AUTHORITY.certificate.public_bytes(Encoding.PEM).decode()
    file.write_text(pem, "utf-16", newline="\r\n")
    with serve_logins(cas=file, **options) as service, Browser(service.url, 60) as browser:
        assert holder.log_in(browser) == "Zoë"
        assert reason_for(holder.log_in, browser, own) == "untrusted-certificate"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"algorithms": ["falcon"]}, "^--algorithm: .*Did you mean 'falcon-1024'"),
        ({"origin": "http://login.example"}, "^--origin: .*must use https"),
        ({"bind": "0.0.0.0"}, "^on 0.0.0.0 .*Give --origin"),
        ({"challenge_seconds": 0}, "^--challenge-seconds: "),
        ({"cas": "missing.pem"}, "^--ca: cannot read missing.pem"),
        ({"cas": "old.pem"}, "^--ca: 'old' in old.pem expired on"),
        ({"intermediates": ["user.der"]}, "^--intermediate: .* may not issue"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_folder(tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    old = new_ca("old", days=(-9, -2)).certificate
    (tmp_path / "old.pem").write_bytes(old.public_bytes(Encoding.PEM))
    (tmp_path / "user.der").write_bytes(holder_of("ecdsa-p384").certificate)
    with pytest.raises(InputError, match=words), serve_logins(port=0, **options):
        pass
    assert not (tmp_path / "token-pki").exists()


def test_a_port_in_use_is_bad_input(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InputError, match="give another --port"),
        serve_logins(pki=tmp_path, port=taken.getsockname()[1], algorithms=["ml-dsa-87"]),
    ):
        pass
