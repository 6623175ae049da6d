"""Lint for the files that only Zephyr's tools read. None of it shows that a real build works."""

import re
import subprocess
import sys

import pytest
import yaml
from west.manifest import ImportFlag, MalformedManifest, Manifest

from qrig.common.paths import TARGETS

from .workspace import BOARDS, ESP32, ESP32C3, ESP32S3, PORT, REPOSITORY

MANUAL = REPOSITORY / "docs/zephyr.md"


def lint(port, out, application, board=ESP32, module=None):
    """kconfiglib on the Kconfig and .conf files, and devicetree on the binding and overlays."""
    folder = port / application
    overlays = [
        path for path in folder.glob("*.overlay") if board != ESP32 or "usb" not in path.name
    ]
    # What each application's CMakeLists.txt adds to its own.
    shared = {"primitives": [], "token": ["qrig.conf", "app/prj.conf"]}.get(
        application, ["qrig.conf"]
    )
    return subprocess.run(
        [
            *(sys.executable, port / "standin/scripts/configure.py", "--board", board),
            *("--application", folder, "--module", module or port.parent.parent, "--out", out),
            *("--overlays", *overlays),
            *("--fragments", *folder.glob("*.conf"), *(port / name for name in shared)),
        ],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def read_manifest(text):
    return Manifest.from_data(text, import_flags=ImportFlag.IGNORE)


def test_the_manifest_pins_upstream_zephyr_and_imports_little():
    text = (REPOSITORY / "west.yml").read_text()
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
        read_manifest((REPOSITORY / "west.yml").read_text().replace("revision:", "revison:"))


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("application", ["app", "sample", "primitives", "token"])
def test_kconfig_and_devicetree_pass(tmp_path, application, board):
    done = lint(PORT, tmp_path, application, board)
    assert (done.returncode, done.stderr) == (0, "")
    assert "CONFIG_QRIG=y\n" in (tmp_path / ".config").read_text()


def test_the_repository_is_the_same_module_as_its_targets_folder(tmp_path):
    for name, module in [("whole", REPOSITORY), ("shipped", TARGETS)]:
        assert lint(PORT, tmp_path / name, "app", module=module).returncode == 0
    whole, shipped = (
        (tmp_path / name / "config.cmake").read_text() for name in ("whole", "shipped")
    )
    assert whole == shipped
    modules = [yaml.safe_load((m / "zephyr/module.yml").read_text()) for m in (REPOSITORY, TARGETS)]
    assert [module["name"] for module in modules] == ["qrig", "qrig"]


@pytest.mark.parametrize(
    ("file", "right", "wrong", "complaint"),
    [
        ("app/prj.conf", "QRIG_AGENT", "QRIG_AGNET", "QRIG_AGNET"),
        ("qrig.conf", "NET_DHCPV4=y", "NET_DHCPV4=n", "QRIG was set to y"),
        ("qrig.conf", "RX_COUNT=160", "RX_COUNT=many", "NET_BUF_RX_COUNT"),
        ("Kconfig", "if SOC_SERIES_ESP32", "if SOC_SERIES_ESP23", "SOC_SERIES_ESP23"),
        ("Kconfig", "endchoice", "", "couldn't parse"),
        ("dts/qrig.dtsi", "source = <&trng0>;", "", "'source' is marked as required"),
        ("dts/qrig.dtsi", "qrig,entropy-pool", "qrig,entropy-pol", "has no binding"),
        ("dts/qrig.dtsi", "&wifi {", "&wlan {", "wlan"),
        ("dts/bindings/qrig,entropy-pool.yaml", "type: phandle", "type: handle", "unknown type"),
        ("dts/bindings/vendor-prefixes.txt", "qrig\t", "qirg\t", "unknown vendor prefix"),
        ("app/usb-console.overlay", "= &usb_serial", "= &usb", "usb"),
    ],
)
def test_a_planted_mistake_is_caught(workspace, file, right, wrong, complaint):
    path = workspace.port / file
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    done = lint(workspace.port, workspace.out, "app", ESP32C3)
    assert done.returncode != 0
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("file", "setting"), [("token/prj.conf", "SETTINGS_NVS=y"), ("qrig.conf", "NET_DHCPV4=y")]
)
def test_the_token_needs_storage_and_a_network(workspace, file, setting):
    path = workspace.port / file
    path.write_text(path.read_text().replace(f"CONFIG_{setting}\n", ""))
    assert "QRIG was set to y" in lint(workspace.port, workspace.out, "token").stderr


@pytest.mark.parametrize(
    ("board", "heap"), [(ESP32, 65_536), (ESP32S3, 147_456), (ESP32C3, 107_520)]
)
def test_each_chip_has_its_heap_for_the_token(tmp_path, board, heap):
    lint(PORT, tmp_path, "token", board)
    assert f"CONFIG_QRIG_HEAP_SIZE={heap}\n" in (tmp_path / ".config").read_text()


def test_the_receive_buffers_hold_a_whole_flight():
    counts = dict(re.findall(r"CONFIG_NET_(\w+)_RX_COUNT=(\d+)", (PORT / "qrig.conf").read_text()))
    datagrams, buffers_each = 12, -(-(1400 + 42) // 128)
    assert int(counts["PKT"]) >= datagrams
    assert int(counts["BUF"]) >= datagrams * buffers_each


def text_of(folder, *patterns, skip="standin"):
    paths = (path for pattern in patterns for path in folder.rglob(pattern))
    text = "\n".join(
        path.read_text() for path in paths if skip not in path.relative_to(folder).parts
    )
    return re.sub(r"/\*.*?\*/|^\s*# .*?$", "", text, flags=re.S | re.M)


def borrowed_names(port):
    """Whatever compiles here and is not ours is declared by the stand-in."""
    headers = text_of(port / "standin/include", "*.h")
    offered = set(re.findall(r"(\w+)\(|\b([A-Z]\w*_\w+)\b", headers))
    macro_parameters = {"DT_DRV_COMPAT", "name"}
    offered = {name for pair in offered for name in pair if name} - macro_parameters
    names = offered & set(re.findall(r"\w+", text_of(port, "*.c", "*.h")))

    extensions = text_of(port / "standin", "extensions.cmake")
    functions = set(re.findall(r"(?:function|macro)\((\w+)", extensions))
    names |= functions & set(re.findall(r"\w+", text_of(port, "*.cmake", "CMakeLists.txt")))

    symbols = re.findall(r"^config (\w+)", (port / "standin/Kconfig.zephyr").read_text(), re.M)
    settings = text_of(port, "Kconfig", "*.conf", "*.c", "*.cmake")
    names |= {f"CONFIG_{s}" for s in symbols if re.search(rf"\b(CONFIG_)?{s}\b", settings)}

    labels = re.findall(r"&\w+", text_of(port, "*.dtsi", "*.overlay"))
    return {name for name in names | set(labels) if "qrig" not in name.lower()}


def unlisted(port):
    rows = re.findall(
        r"^\| (.+) \| .*`.+`.* \|$", MANUAL.read_text().partition("## Sources")[2], re.M
    )
    return borrowed_names(port) - set(re.findall(r"`(.+?)`", " ".join(rows)))


def test_the_manual_has_a_source_for_everything_borrowed_from_zephyr():
    some = {"zsock_poll", "K_MSEC", "zephyr_library_named", "CONFIG_WIFI_ESP32", "&trng0"}
    assert some <= borrowed_names(PORT)
    assert unlisted(PORT) == set()


def test_a_call_that_the_manual_lacks_is_caught(workspace):
    (workspace.port / "standin/include/zephyr/new.h").write_text("void k_yield(void);")
    (workspace.port / "src/new.c").write_text("void pause(void) { k_yield(); }")
    assert unlisted(workspace.port) == {"k_yield"}
