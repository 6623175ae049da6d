"""Lint for the files that only Zephyr's tools read. None of it shows that a real build works."""

import re
import subprocess
import sys

import pytest
import yaml
from west.manifest import ImportFlag, MalformedManifest, Manifest

from qrig.core.paths import TARGETS
from support.paths import ROOT
from support.zephyr_workspace import BOARDS, ESP32, ESP32C3, PORT


def lint(port, out, application, board=ESP32, module=None):
    """kconfiglib on the Kconfig and .conf files, and devicetree on the binding and overlays."""
    folder = port / application
    overlays = [
        path for path in folder.glob("*.overlay") if board != ESP32 or "usb" not in path.name
    ]
    # What each application's CMakeLists.txt adds to its own.
    shared = re.search(r"qrig_settings (.+)\)", (folder / "CMakeLists.txt").read_text())[1].split()
    fragments = [*folder.glob("*.conf"), *(port / name for name in shared)]
    if application == "generic":
        # Whoever builds this one names its application.
        fragments.append(named := out / "named.conf")
        named.write_text('CONFIG_QRIG_APPLICATION="mine"\n')
    return subprocess.run(
        [
            *(sys.executable, port / "standin/scripts/configure.py", "--board", board),
            *("--application", folder, "--module", module or port.parent.parent, "--out", out),
            *("--overlays", *overlays),
            *("--fragments", *fragments),
        ],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def read_manifest(text):
    return Manifest.from_data(text, import_flags=ImportFlag.IGNORE)


def test_the_manifest_pins_upstream_zephyr_and_imports_little():
    text = (ROOT / "west.yml").read_text()
    _, zephyr = read_manifest(text).projects
    assert (zephyr.url, zephyr.revision) == (
        "https://github.com/zephyrproject-rtos/zephyr",
        "v4.3.0",
    )

    modules = ["hal_espressif", "hal_nordic", "hal_xtensa", "mbedtls"]
    upstream = {"manifest": {"projects": [{"name": name, "url": "unused"} for name in modules]}}
    whole = Manifest.from_data(text, importer=lambda *_: yaml.safe_dump(upstream))
    assert {project.name for project in whole.projects[2:]} == set(modules) - {"hal_nordic"}


def test_a_mistake_in_the_manifest_is_caught():
    with pytest.raises(MalformedManifest):
        read_manifest((ROOT / "west.yml").read_text().replace("revision:", "revison:"))


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("application", ["app", "sample", "primitives", "token", "generic"])
def test_kconfig_and_devicetree_pass(tmp_path, application, board):
    done = lint(PORT, tmp_path, application, board)
    assert (done.returncode, done.stderr) == (0, "")
    assert "CONFIG_QRIG=y\n" in (tmp_path / ".config").read_text()


def test_the_repository_is_the_same_module_as_its_targets_folder(tmp_path):
    for name, module in [("whole", ROOT), ("shipped", TARGETS)]:
        assert lint(PORT, tmp_path / name, "app", module=module).returncode == 0
    whole, shipped = (
        (tmp_path / name / "config.cmake").read_text() for name in ("whole", "shipped")
    )
    assert whole == shipped
    modules = [yaml.safe_load((m / "zephyr/module.yml").read_text()) for m in (ROOT, TARGETS)]
    assert [module["name"] for module in modules] == ["qrig", "qrig"]


@pytest.mark.parametrize(
    ("file", "right", "wrong", "complaint"),
    [
        ("agent.conf", "QRIG_AGENT", "QRIG_AGNET", "QRIG_AGNET"),
        ("qrig.conf", "NET_SOCKETS=y", "NET_SOCKETS=n", "QRIG was set to y"),
        ("qrig.conf", "RX_COUNT=160", "RX_COUNT=many", "NET_BUF_RX_COUNT"),
        ("Kconfig", "&& SOC_SERIES_ESP32", "&& SOC_SERIES_ESP23", "SOC_SERIES_ESP23"),
        ("Kconfig", "endchoice", "", "couldn't parse"),
        ("dts/qrig.dtsi", "source = <&trng0>;", "", "'source' is marked as required"),
        ("dts/qrig.dtsi", "qrig,entropy-pool", "qrig,entropy-pol", "has no binding"),
        ("dts/qrig.dtsi", "&wifi {", "&wlan {", "wlan"),
        ("dts/bindings/qrig,entropy-pool.yaml", "type: phandle", "type: handle", "unknown type"),
        ("dts/bindings/vendor-prefixes.txt", "qrig\t", "qirg\t", "unknown vendor prefix"),
        ("dts/qrig-usb-console.dtsi", "= &usb_serial", "= &usb", "usb"),
    ],
)
def test_a_planted_mistake_is_caught(workspace, file, right, wrong, complaint):
    path = workspace.port / file
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    done = lint(workspace.port, workspace.out, "app", ESP32C3)
    assert done.returncode != 0
    assert complaint in done.stderr


def test_the_token_needs_storage(workspace):
    path = workspace.port / "token/prj.conf"
    path.write_text(path.read_text().replace("CONFIG_SETTINGS_NVS=y\n", ""))
    assert "QRIG was set to y" in lint(workspace.port, workspace.out, "token").stderr
