"""Replaced and lost certificates, against a service that is already running."""

import contextlib
import shutil

import pytest

import qrig
from qrig.workloads.token.webeid import Authority, Browser
from workloads.token.desks import PIN, Desk
from workloads.token.holders import holder_of, reason_for

pytestmark = pytest.mark.builds
HOLDER = holder_of("ecdsa-p384")


@pytest.fixture
def stack():
    with contextlib.ExitStack() as opened:
        yield opened


def served(stack, **options):
    return stack.enter_context(
        qrig.serve_logins(port=0, algorithms=["ml-dsa-87", "p384"], **options)
    )


@pytest.mark.parametrize("options", [[], ["--new-key"]])
def test_replacing_a_certificate_revokes_it(tmp_path, stack, options):
    desk = Desk(tmp_path, stack)
    desk.token("issue")
    shutil.copy(desk.folder / "token.bin", desk.folder / "old.bin")
    url = served(stack, pki=tmp_path / "none", cas=desk.folder / "token-pki/ca.pem").url
    desk.token("login", url, "--storage", "old.bin", codes=PIN)
    desk.token("issue", *options)
    assert "revoked" in desk.token("login", url, "--storage", "old.bin", codes=PIN, status=1)
    desk.token("login", url, codes=PIN)
    (desk.folder / "lost.pem").write_text(desk.token("info", "--pem"))
    desk.token("revoke", "--certificate", "lost.pem")
    assert "revoked" in desk.token("login", url, codes=PIN, status=1)


def test_a_name_revokes_unrecorded_certificates_of_that_ca_and_no_later_one(tmp_path, stack):
    desk = Desk(tmp_path, stack)
    folders = desk.folder / "token-pki", tmp_path / "other"
    lost, namesake = (
        Authority.open_or_create(folder).issue("ecdsa-p384", HOLDER.public_key, "Zoë")
        for folder in folders
    )
    service = served(stack, pki=folders[0], cas=[folder / "ca.pem" for folder in folders])
    browser = stack.enter_context(Browser(service.url, 60))
    assert HOLDER.log_in(browser, lost) == "Zoë"
    assert "--unrecorded" in desk.token("revoke", "Zoë", status=2)
    desk.token("revoke", "Zoe\u0308", "--unrecorded")
    assert reason_for(browser.user) == "certificate-revoked"
    desk.token("issue", "--name", "Zoë")
    desk.token("login", service.url, codes=PIN)
    assert reason_for(HOLDER.log_in, browser, lost) == "certificate-revoked"
    assert HOLDER.log_in(browser, namesake) == "Zoë"
    assert desk.token("revoke", "--list").count("Zoë") == 2

    register = folders[0] / "issued.json"
    register.write_text(register.read_text().replace("\n", "\r\n"), "utf-8-sig")
    assert reason_for(HOLDER.log_in, browser, lost) == "certificate-revoked"
    register.write_text("{")
    assert reason_for(HOLDER.log_in, browser, lost) == "revocation-unknown"
    assert "damaged" in desk.token("issue", "--new-key", status=2)
    assert "Zoë" in desk.token("info")
    register.unlink()
    assert reason_for(HOLDER.log_in, browser, lost) == "revocation-unknown"
