"""What a user is told when libQuantis fails. Its own codes do not tell the causes apart."""

import contextlib
import os
from pathlib import Path

import pytest

import qrig
from qrig.workloads.entropy.server.sampling import read_raw
from support.cli import wait_until
from support.service import build_quantis, get

pytestmark = pytest.mark.usefixtures("server_program")


@pytest.mark.parametrize(
    ("kind", "mode", "said"),
    [
        ("pci", "denied", r"no permission to open quantis-pci 0\. .* read access to /dev/qrandom0"),
        ("usb", "denied", r"no permission to open quantis-usb 0\. .* udev rule"),
        ("usb", "claimed", "quantis-usb 0 is in use by another program"),
        ("usb", "no-libusb", "cannot look for quantis-usb 0: Input/output error"),
        ("usb", "error", r"cannot read quantis-usb 0: LIBUSB_ERROR_NO_DEVICE \(-4\)"),
    ],
)
def test_the_cause_is_named(quantis, kind, mode, said):
    quantis.behave(mode)
    with pytest.raises(qrig.QrigError, match=said):
        read_raw(f"quantis:{kind}:0", 4096)


def test_a_server_without_permission_says_so_and_serves_once_it_has_it(serve, quantis):
    quantis.behave("denied")
    server = serve(source="quantis:pci:0")
    assert server.trouble.startswith("no permission to open quantis-pci 0")
    quantis.behave("well")
    wait_until(lambda: get(server, "/entropy?bytes=32").status == 200, 30)


@pytest.mark.parametrize("mode", ["denied", "claimed"])
def test_trying_a_usb_device_again_and_again_leaks_no_descriptor(serve, quantis, mode):
    quantis.behave(mode)
    server = serve(source="quantis:usb:0")

    def held_by_libusb():
        with contextlib.suppress(FileNotFoundError):
            return list(map(os.readlink, Path(f"/proc/{server.pid}/fd").iterdir())).count(
                "/dev/zero"
            )

    wait_until(lambda: held_by_libusb() == 0, 5)
    quantis.behave("well")
    wait_until(lambda: get(server, "/entropy?bytes=32").status == 200, 30)


def test_a_library_without_the_fuller_messages_still_loads(quantis, tmp_path, monkeypatch):
    library = build_quantis(tmp_path / "older.so", "-DNO_FULL_ERRORS")
    monkeypatch.setenv("QRIG_QUANTIS_LIBRARY", str(library))
    quantis.behave("error")
    with pytest.raises(qrig.QrigError, match="cannot read quantis-pci 0: Input/output error"):
        read_raw("quantis:pci:0", 4096)
