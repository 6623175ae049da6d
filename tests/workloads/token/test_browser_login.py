"""Real Chromium, pinentry and Apache, with the token on the emulated board. The extension is a
small one of ours, since Web eID's is in no package."""

import contextlib
import hashlib
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import qrig
from support import cli
from workloads.token.desks import CANCEL, PIN, Desk

pytestmark = pytest.mark.builds

EXTENSION = Path(__file__).with_name("extension").resolve()
# Chromium names an unpacked extension after its folder.
EXTENSION_ID = "".join(
    chr(ord("a") + int(digit, 16)) for digit in hashlib.sha256(bytes(EXTENSION)).hexdigest()[:32]
)
NAME = "Zoë <img src=x onerror=alert(1)>"
MODULES = ("mpm_event", "authn_core", "authz_core", "authz_user", "auth_openidc", "headers")
APACHE = """
ServerName 127.0.0.1
Listen 127.0.0.1:{port}
PidFile pid
ErrorLog /dev/stderr
User nobody
Group nogroup
DocumentRoot .
OIDCProviderMetadataURL {provider}/.well-known/openid-configuration
OIDCClientID apache
OIDCClientSecret {secret}
OIDCRedirectURI http://127.0.0.1:{port}/return
OIDCCryptoPassphrase {secret}
OIDCPKCEMethod S256
OIDCScope "openid profile"
OIDCCookieSameSite On
OIDCPassClaimsAs environment base64url
<Location />
  AuthType openid-connect
  Require valid-user
  ForceType text/plain
  Header set Subject %{{OIDC_CLAIM_sub}}e
</Location>
"""


@contextlib.contextmanager
def apache(port, provider, secret):
    # Under root its workers are nobody, who may not enter pytest's folders.
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "private").write_text("The protected page")
        loads = [f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so" for m in MODULES]
        settings = APACHE.format(port=port, provider=provider, secret=secret)
        (folder / "conf").write_text("\n".join([*loads, settings]))
        command = ["/usr/sbin/apache2", "-X", "-d", folder, "-f", folder / "conf"]
        with subprocess.Popen(command) as server:
            try:
                cli.wait_until(lambda: (folder / "pid").exists() or server.poll() is not None, 30)
                assert server.poll() is None
                yield
            finally:
                server.kill()


def chromium(stack, playwright, profile, *options):
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    context = playwright.chromium.launch_persistent_context(
        profile,
        executable_path=shutil.which("chromium"),
        ignore_default_args=["--disable-extensions"],
        args=[offline, *options],
    )
    stack.callback(context.close)
    context.set_default_timeout(120_000)
    return context.new_page()


def test_a_token_logs_in_from_chromium_to_a_relying_party(tmp_path):
    with contextlib.ExitStack() as stack:
        desk = Desk(tmp_path, stack)
        desk.token("issue", "--name", NAME, "--board", "rv32")
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        site = f"http://127.0.0.1:{port}"
        added = desk.token("client", "add", "apache", "--redirect", f"{site}/return")
        service = stack.enter_context(
            qrig.serve_logins(pki=desk.folder / "token-pki", port=0, algorithms=["ml-dsa-87"])
        )
        stack.enter_context(apache(port, service.url, re.search("secret: (.*)", added)[1]))
        playwright = stack.enter_context(sync_playwright())
        profile = desk.home / ".config/chromium"
        page = chromium(stack, playwright, profile, f"--load-extension={EXTENSION}")

        def log_in(keys, outcome, words):
            typed = keys and desk.will_type(keys)
            page.get_by_role("button", name="Log in").click()
            expect(page.locator(outcome)).to_contain_text(words, timeout=120_000)
            return typed and typed.result()

        page.goto(service.url)
        log_in(None, "#problem", "qrig token host --install")
        installed = desk.host("--install", "--board", "rv32", "--extension", EXTENSION_ID)
        assert installed.returncode == 0, installed.stderr
        log_in(CANCEL, "#problem", "cancelled")
        assert service.origin in log_in(PIN, "#user", NAME)
        page.reload()
        expect(page.locator("#name")).to_have_text(NAME)
        assert page.locator("img").count() == 0
        page.get_by_role("button", name="Log out").click()
        expect(page.locator("#user")).to_be_hidden()

        page.goto(f"{site}/private")
        expect(page.locator("h1")).to_have_text("Log in to apache")
        asking = page.url
        with page.expect_response(f"{site}/private") as arrival:
            log_in(PIN, "body", "The protected page")
        assert arrival.value.status == 200
        assert arrival.value.headers["subject"] not in ("", "(null)")

        assert page.goto(asking.replace("return", "elsewhere")).status == 400
        assert page.url.startswith(service.url)
        expect(page.locator("#problem")).to_contain_text("Redirect URI")
        desk.token("revoke", NAME)
        page.goto(asking)
        log_in(PIN, "#problem", "has been revoked")

        page = chromium(stack, playwright, tmp_path / "bare")
        page.goto(service.url)
        log_in(None, "#problem", "extension did not answer")
