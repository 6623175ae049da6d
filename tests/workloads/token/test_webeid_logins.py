"""The login service, over real HTTP."""

import base64
import contextlib
import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.serialization import Encoding
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.workloads.token.algorithms import ALGORITHMS
from qrig.workloads.token.webeid import Authority, Browser, LoginRefusedError, running_login_service
from qrig.workloads.token.webeid.schemes import SCHEMES
from workloads.token.holders import (
    AUTHORITY,
    CLIENT,
    IS_CA,
    SERVER,
    UNKNOWN,
    Holder,
    holder_of,
    new_ca,
    reason_for,
    usage,
)

pytestmark = pytest.mark.builds

ROOT = new_ca("root")
MIDDLE = new_ca("middle", ROOT)
SIGNING = usage("digital_signature")


@pytest.fixture(scope="module")
def service():
    cas = [AUTHORITY.certificate, ROOT.certificate]
    with running_login_service(cas, ALGORITHMS, intermediates=[MIDDLE.certificate]) as running:
        yield running
        running.check()


@pytest.fixture
def browser(service):
    with Browser(service.url, 60) as opened:
        yield opened


@pytest.fixture(params=ALGORITHMS)
def holder(request):
    return holder_of(request.param)


def call(service, method, route, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port, 60)) as link:
        link.request(method, route, body, headers)
        reply = link.getresponse()
        return reply.status, json.load(reply), reply.getheader("Set-Cookie")


def new_session(service):
    _, content, cookie = call(service, "GET", "/auth/challenge")
    return content["nonce"], cookie.partition(";")[0]


def test_a_login_lasts_until_the_logout(browser, holder):
    assert reason_for(browser.user) == "not-logged-in"
    assert holder.log_in(browser) == browser.user() == "Zoë"
    browser.log_out()
    assert reason_for(browser.user) == "not-logged-in"
    assert holder.log_in(browser, holder.certified_by(MIDDLE)) == "Zoë"
    browser.forget()
    assert reason_for(browser.user) == "not-logged-in"


def test_a_token_for_another_origin_is_refused(service, browser, holder):
    for origin in ("https://login.example", service.origin + "/", "http://127.0.0.1"):
        token = holder.token(origin, browser.challenge())
        assert reason_for(browser.log_in, token) == "bad-signature"
    assert reason_for(browser.user) == "not-logged-in"


def test_a_replay_is_refused(browser, holder):
    token = holder.token(browser.origin, browser.challenge())
    assert browser.log_in(token) == "Zoë"
    assert reason_for(browser.log_in, token) == "no-challenge"
    browser.challenge()
    assert reason_for(browser.log_in, token) == "bad-signature"


def test_a_failed_attempt_uses_the_challenge_up(browser, holder):
    token = holder.token(browser.origin, browser.challenge())
    assert reason_for(browser.log_in, "{}") == "malformed-token"
    assert reason_for(browser.log_in, token) == "no-challenge"


def test_of_simultaneous_replays_one_gets_in(service):
    challenge, cookie = new_session(service)
    token = holder_of("ml-dsa-87").token(service.origin, challenge)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(
            lambda _: call(service, "POST", "/auth/login", token, Cookie=cookie), range(8)
        )
        assert sorted(status for status, *_ in replies) == [200] + 7 * [403]


def test_another_sessions_challenge_is_refused(service, browser, holder):
    token = holder.token(browser.origin, browser.challenge())
    with Browser(service.url, 60) as other:
        assert reason_for(other.log_in, token) == "no-challenge"
        other.challenge()
        assert reason_for(other.log_in, token) == "bad-signature"
    assert browser.log_in(token) == "Zoë"


def test_an_expired_challenge_is_refused():
    with (
        running_login_service([AUTHORITY.certificate], ALGORITHMS, challenge_seconds=0.01) as brief,
        Browser(brief.url, 60) as browser,
    ):
        for algorithm in ALGORITHMS:
            token = holder_of(algorithm).token(browser.origin, browser.challenge())
            time.sleep(0.02)
            assert reason_for(browser.log_in, token) == "challenge-expired"


def test_an_untrusted_certificate_is_refused(browser, holder):
    namesake = Authority.new()
    assert namesake.certificate.subject == AUTHORITY.certificate.subject
    for certificate in (
        namesake.issue(holder.algorithm, holder.public_key, "Zoë"),
        holder.certificate.replace("Zoë".encode(), b"Evie"),
        holder.certified_by(new_ca("not given to the service", ROOT)),
    ):
        assert reason_for(holder.log_in, browser, certificate) == "untrusted-certificate"


def test_somebody_elses_certificate_is_refused(browser, holder):
    thief = Holder(holder.algorithm)
    assert reason_for(thief.log_in, browser, holder.certificate) == "bad-signature"


def test_a_swapped_algorithm_is_refused(browser, holder):
    for other in ALGORITHMS.keys() - {holder.algorithm}:
        name = SCHEMES[other].web_eid
        assert reason_for(holder.log_in, browser, algorithm=name) == "algorithm-mismatch"
    for name in ("none", "ES512", "HS512"):
        assert reason_for(holder.log_in, browser, algorithm=name) == "algorithm-not-allowed"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"days": (-3, -1)}, "certificate-expired"),
        ({"days": (1, 3)}, "certificate-not-yet-valid"),
        ({"extensions": [SIGNING, SERVER]}, "wrong-purpose"),
        ({"extensions": [SIGNING]}, "wrong-purpose"),
        ({"extensions": [CLIENT]}, "wrong-purpose"),
        ({"extensions": [usage("content_commitment"), CLIENT]}, "wrong-purpose"),
        ({"extensions": [SIGNING, CLIENT, IS_CA]}, "wrong-purpose"),
        ({"extensions": [SIGNING, CLIENT, UNKNOWN]}, "unknown-extension"),
    ],
)
def test_an_unfit_certificate_is_refused(browser, holder, options, reason):
    assert reason_for(holder.log_in, browser, holder.certified_by(ROOT, **options)) == reason


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"format": "web-eid:2.0"}, "unsupported-format"),
        ({"format": "web-eid:10"}, "unsupported-format"),
        ({"format": None}, "malformed-token"),
        ({"signature": ""}, "malformed-token"),
        ({"signature": "é"}, "malformed-token"),
        ({"signature": "AAAA"}, "bad-signature"),
        ({"algorithm": ["ES512"]}, "malformed-token"),
        ({"unverifiedCertificate": "AAAA"}, "malformed-certificate"),
        ({"unverifiedCertificate": "AAAA" * 3000}, "malformed-certificate"),
        ({"appVersion": "x" * 30_000}, "malformed-token"),
    ],
)
def test_a_wrong_field_is_refused(browser, holder, changes, reason):
    assert reason_for(holder.log_in, browser, **changes) == reason


def test_a_foreign_kind_of_certificate_is_refused(browser):
    for extensions, reason in [([], "malformed-certificate"), ([CLIENT], "algorithm-not-allowed")]:
        of_ml_dsa_44 = new_ca("Zoë", ROOT, extensions=extensions).certificate
        der = of_ml_dsa_44.public_bytes(Encoding.DER)
        assert reason_for(holder_of("ecdsa-p384").log_in, browser, der) == reason


def test_a_later_minor_version_is_accepted_and_a_repeated_field_is_not(browser):
    holder = holder_of("ecdsa-p384")
    assert holder.log_in(browser, format="web-eid:1.1", addition=[]) == "Zoë"
    token = holder.token(browser.origin, browser.challenge())
    assert reason_for(browser.log_in, '{"algorithm": "none", ' + token[1:]) == "malformed-token"


@settings(max_examples=40)
@given(body=st.binary() | st.sampled_from([b"[" * 20_000, b"9" * 9000, b"null", b'"\\ud800"']))
def test_any_bytes_get_a_refusal(service, body):
    status, content, _ = call(service, "POST", "/auth/login", body, Cookie=new_session(service)[1])
    assert (status, content["reason"]) == (403, "malformed-token")


@settings(max_examples=250)
@given(
    algorithm=st.sampled_from(list(ALGORITHMS)),
    field=st.sampled_from(["signature", "unverifiedCertificate"]),
    place=st.integers(0, 200) | st.integers(0, 8192),
    flip=st.integers(0, 255),
)
def test_no_damaged_token_gets_in(service, algorithm, field, place, flip):
    with Browser(service.url, 60) as browser:
        fields = json.loads(holder_of(algorithm).token(browser.origin, browser.challenge()))
        data = bytearray(base64.b64decode(fields[field]))
        data[place % len(data)] ^= flip
        damaged = data if flip else data[: place % len(data)]
        with pytest.raises(LoginRefusedError):
            browser.log_in(json.dumps(fields | {field: base64.b64encode(damaged).decode()}))


def test_the_cookie_is_guarded_and_changes_at_login(service):
    _, content, cookie = call(service, "GET", "/auth/challenge", Cookie="qrig-session=planted")
    before, *attributes = cookie.split("; ")
    assert "planted" not in before
    assert attributes == ["Path=/", "HttpOnly", "SameSite=Strict"]
    assert len(base64.b64decode(content["nonce"])) == 32
    token = holder_of("ecdsa-p384").token(service.origin, content["nonce"])
    _, _, cookie = call(service, "POST", "/auth/login", token, Cookie=f'odd={{"a b"; {before}')
    after = cookie.partition(";")[0]
    assert call(service, "GET", "/auth/user", Cookie=before)[0] == 403
    assert call(service, "POST", "/auth/logout", Cookie=after, Origin="https://a.example")[0] == 403
    assert call(service, "GET", "/auth/logout", Cookie=after)[0] == 405
    assert call(service, "GET", "/auth/user", Cookie=after)[:2] == (200, {"name": "Zoë"})
    assert call(service, "POST", "/auth/logout", Cookie=after, Origin=service.origin)[0] == 200
    assert call(service, "GET", "/auth/user", Cookie=after)[0] == 403


def test_other_routes_and_huge_bodies_are_refused(service):
    assert call(service, "GET", "/absent")[0] == 404
    assert call(service, "POST", "/auth/login", **{"Content-Length": "65537"})[0] == 413


def test_behind_a_proxy_only_the_configured_origin_and_algorithms_count(tmp_path):
    holder, log = holder_of("ml-dsa-87"), tmp_path / "log"
    with (
        running_login_service(
            [AUTHORITY.certificate], ["ml-dsa-87"], origin="HTTPS://Login.Example:443/", log=log
        ) as proxied,
        Browser(proxied.url, 60) as browser,
    ):
        assert reason_for(holder.log_in, browser) == "bad-signature"
        assert reason_for(holder_of("ecdsa-p384").log_in, browser) == "algorithm-not-allowed"
        assert browser.log_in(holder.token("https://login.example", browser.challenge())) == "Zoë"
        cookie = call(proxied, "GET", "/auth/challenge")[2]
    assert cookie.startswith("__Host-")
    assert cookie.endswith("; Secure")
    events = [line.partition(" ")[2] for line in log.read_text().splitlines()]
    assert events[1:3] == ["/auth/challenge 200", "/auth/login 403 bad-signature"]
    assert events[6] == "/auth/login 200"
