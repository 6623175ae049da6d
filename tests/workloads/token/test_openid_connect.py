"""What a relying party must not get away with. test_browser_login.py has a real one."""

import base64
import contextlib
import hashlib
import http.client
import json
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joserfc import jwt
from joserfc.jwk import KeySet

import qrig
from qrig.workloads.token.oidc import clients
from qrig.workloads.token.webeid import Authority, read_certificate
from support import cli
from workloads.token.holders import Holder

BACK, VERIFIER = "https://cloud.example/back?app=1", "v" * 43
PROOF = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
ASKED = {"response_type": "code", "client_id": "cloud", "redirect_uri": BACK, "state": "<s>"}
ASKED |= {"scope": "openid email profile", "nonce": "n", "code_challenge": PROOF}
ASKED |= {"code_challenge_method": "S256"}


class Site:
    def __init__(self, folder, stack):
        self.folder, self.authority = folder, Authority.open_or_create(folder)
        self.secrets = {name: clients.add(folder, name, [BACK]) for name in ("cloud", "other")}
        starting = qrig.serve_logins(pki=folder, port=0, algorithms=["p384"])
        self.service = stack.enter_context(starting)

    def holder(self, name="Zoë"):
        holder = Holder("ecdsa-p384")
        holder.certificate = self.authority.issue("ecdsa-p384", holder.public_key, name)
        return holder

    def call(self, route, body=None, **headers):
        link = http.client.HTTPConnection("127.0.0.1", self.service.port, 60)
        with contextlib.closing(link):
            link.request("GET" if body is None else "POST", route, body, headers)
            reply = link.getresponse()
            is_json = reply.getheader("Content-Type").startswith("application/json")
            return reply.status, json.load(reply) if is_json else reply.read(), reply.headers

    def challenge(self):
        _, content, headers = self.call("/auth/challenge")
        return content["nonce"], headers["Set-Cookie"].partition(";")[0]

    def grant(self, token, cookie, **changes):
        return self.call(f"/oidc/grant?{urlencode(ASKED | changes)}", token, Cookie=cookie)[1]

    def code(self, holder=None, **changes):
        nonce, cookie = self.challenge()
        token = (holder or self.holder()).token(self.service.origin, nonce)
        location = self.grant(token, cookie, **changes)["location"]
        assert location.startswith(BACK)
        fields = dict(parse_qsl(urlsplit(location).query))
        assert fields["state"] == "<s>"
        return fields["code"]

    def redeem(self, code, client="cloud", **changes):
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": BACK}
        form |= {"code_verifier": VERIFIER, "client_id": client}
        form |= {"client_secret": self.secrets[client], **changes}
        return self.call("/oidc/token", urlencode(form))[1]

    def user(self, tokens):
        return self.call("/oidc/userinfo", Authorization=f"Bearer {tokens['access_token']}")[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Site(tmp_path_factory.mktemp("pki"), stack)


def test_an_id_token_verifies_and_a_subject_outlasts_a_new_key(site):
    tokens, keys = site.redeem(site.code(prompt="login", max_age=0)), site.call("/oidc/jwks")[1]
    assert "d" not in keys["keys"][0]
    claims = jwt.decode(tokens["id_token"], KeySet.import_key_set(keys)).claims
    assert [claims[key] for key in ("iss", "aud", "nonce")] == [site.service.origin, "cloud", "n"]
    assert site.user(tokens) == {"sub": claims["sub"], "name": "Zoë"}
    assert site.user(site.redeem(site.code(scope="openid"))) == {"sub": claims["sub"]}
    assert site.user(site.redeem(site.code(site.holder("Eve"))))["sub"] != claims["sub"]


def test_claims_that_it_lacks_may_be_asked_for(site):
    # As Nextcloud does.
    wanted = {"email": None, "name": None, "groups": None, "sub": {"essential": True}}
    claims = json.dumps({"id_token": wanted, "userinfo": wanted})
    assert site.user(site.redeem(site.code(claims=claims, prompt="consent")))["name"] == "Zoë"


def test_a_code_needs_its_client_its_secret_and_its_verifier_and_counts_once(site):
    code = site.code()
    for changes, error in [
        ({"client": "other"}, "invalid_grant"),
        ({"client_secret": site.secrets["other"]}, "invalid_client"),
        ({"code_verifier": "w" * 43}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_request"),
        ({"redirect_uri": "https://cloud.example/"}, "invalid_grant"),
    ]:
        assert site.redeem(code, **changes)["error"] == error
    tokens = site.redeem(code)
    assert site.user(tokens)["name"] == "Zoë"
    assert site.redeem(code)["error"] == "invalid_grant"
    assert site.user(tokens) == {"error": "invalid_token"}


def test_a_replay_another_origin_and_another_session_get_no_code(site):
    holder, origin = site.holder(), site.service.origin
    (nonce, cookie), (other_nonce, other_cookie) = site.challenge(), site.challenge()
    token = holder.token(origin, nonce)
    assert site.grant(token, site.challenge()[1])["reason"] == "bad-signature"
    phished = holder.token("https://phish.example", other_nonce)
    assert site.grant(phished, other_cookie)["reason"] == "bad-signature"
    assert "location" in site.grant(token, cookie)
    assert site.grant(token, cookie)["reason"] == "no-challenge"


@pytest.mark.parametrize("back", [f"{BACK}&x", "https://cloud.example/back", "https://e.example/<"])
def test_nobody_is_sent_to_an_unregistered_address(site, back):
    status, _, headers = site.call(f"/oidc/authorize?{urlencode(ASKED | {'redirect_uri': back})}")
    assert (status, headers["Location"]) == (400, None)
    nonce, cookie = site.challenge()
    token = site.holder().token(site.service.origin, nonce)
    assert site.grant(token, cookie, redirect_uri=back)["reason"] == "bad-request"


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": "", "code_challenge_method": ""}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"prompt": "none"}, "login_required"),
        ({"scope": "profile"}, "invalid_scope"),
        ({"response_type": "token"}, "unsupported_response_type"),
    ],
)
def test_a_bad_request_goes_back_to_its_client(site, changes, error):
    assert (
        f"error={error}" in site.call("/oidc/authorize", urlencode(ASKED | changes))[2]["Location"]
    )


@settings(max_examples=60)
@given(st.sampled_from([*ASKED, "max_age", "claims", "id_token_hint"]), st.text(max_size=20))
def test_any_field_gets_an_answer_and_stays_text(site, field, text):
    status, page, _ = site.call(f"/oidc/authorize?{urlencode(ASKED | {field: text + '<x>'})}")
    assert status in (200, 302, 303, 400)
    assert "<x>" not in str(page)


def test_revoking_ends_codes_and_access_tokens(site):
    holder = site.holder("Lost")
    tokens, code = site.redeem(site.code(holder)), site.code(holder)
    with site.authority.register(site.folder) as register:
        register.revoke(read_certificate(holder.certificate))
    assert site.user(tokens) == {"error": "invalid_token"}
    assert site.redeem(code)["error"] == "invalid_grant"


def test_clients_are_added_and_removed_while_it_runs(site):
    def client(*arguments):
        return cli.qrig("token", "client", *arguments, "--pki", site.folder)

    route = f"/oidc/authorize?{urlencode(ASKED | {'client_id': 'late'})}"
    for bad in ("http://cloud.example/", "javascript:1", f"{BACK}#a", "https://[/"):
        assert client("add", "late", "--redirect", bad).returncode == 2
    secret = client("add", "late", "--redirect", BACK).stdout.split()[-1]
    assert secret not in (site.folder / clients.FILE).read_text()
    assert (site.folder / clients.KEY_FILE).stat().st_mode & 0o077 == 0
    assert client("add", "late", "--redirect", BACK).returncode == 2
    assert (site.call(route)[0], "late" in client("list").stdout) == (200, True)
    client("remove", "late")
    assert site.call(route)[0] == 400
