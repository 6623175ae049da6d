"""Campaign and rig files, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrig import InputError
from qrig.campaign import cells
from qrig.campaign.campaign_file import load_campaign, shipped_campaigns
from qrig.campaign.rig_file import load_rig
from qrig.core.algorithms import KEY_EXCHANGES, kex_name
from qrig.core.paths import CONFIGS

CLEAN = """\
name = "Étude: True"  # FALSE, it's a comment
iterations = 7
trials = ["handshake"]

[matrix]
kex = ["p256", "ml-kem-512"]
sig = ["ecdsa-p256"]
verify = [false, true]
profile = ["paper"]
"""


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "file.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\xa0"),
        "format = 1\n" + CLEAN,
        CLEAN.replace("[matrix]", "[Matrix]").replace("kex", "KEX").replace("trials", "Trials"),
        CLEAN.replace("paper", "PAPER").replace("handshake", "Handshake"),
        CLEAN.replace("[false, true]", "[False, TRUE]"),
        CLEAN.replace("[false, true]", '["off", "On"]'),
        CLEAN.replace("= 7", '= "7"'),
        *(CLEAN.replace("ml-kem-512", name) for name in ("MLKEM512", "ML_KEM_512", " ML-KEM 512")),
        *(CLEAN.replace('"p256"', f'"{name}"') for name in ("P-256", "secp256r1", "prime256v1")),
        CLEAN.replace('["ecdsa-p256"]', '"ECDSA P-256"').replace('["paper"]', '"paper"'),
        CLEAN.replace('"ml-kem-512"]', '"ml-kem-512", "P-256", "MLKEM512"]'),
    ],
    ids=lambda _: "",
)
def test_variants_mean_the_same(saved, variant):
    clean = load_campaign(saved(CLEAN))
    assert (clean.name, clean.as_table()["matrix"]["kex"]) == (
        "Étude: True",
        ("p256", "ml-kem-512"),
    )
    assert load_campaign(saved(variant)) == clean


@given(st.sampled_from(list(KEY_EXCHANGES)), st.randoms(), st.sampled_from(["", "_", " ", "-"]))
def test_any_case_and_separator_names_the_same_algorithm(name, chance, separator):
    typed = "".join(chance.choice([letter, letter.upper()]) for letter in name)
    assert kex_name(typed.replace("-", separator)) == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("iteratons = 5", "unknown key 'iteratons'. Did you mean 'iterations'"),
        ("[matrx]\nkex = 'p256'", "Did you mean 'matrix'"),
        ("[matrix]\nprofil = 'fast'", "matrix: unknown key 'profil'. Did you mean 'profile'"),
        ("[matrix]\nkex = 'ml-kem-521'", "matrix.kex: .*Did you mean 'ml-kem-512'"),
        ("[matrix]\nkex = 'ml-dsa-44'", "unknown key exchange"),
        ("trials = 'handshak'", "trials: .*Did you mean 'handshake'"),
        ("[matrix]\nkex = 'kyber512'", "different algorithm from ML-KEM.*write 'ml-kem-512'\\.$"),
        ("[matrix]\nsig = 'Dilithium2'", "different algorithm from ML-DSA.*write 'ml-dsa-44'\\.$"),
        ("kex = 'p256'", r"belongs under \[matrix\]"),
        ("[matrix]\niterations = 5", r"belongs above the line \[matrix\]"),
        ("iterations = 5\nIterations = 6", "given twice"),
        ("[matrix]\nkex = []", "matrix.kex: the list is empty"),
        ("[matrix]\nkex = p256", "line 2.*straight quotes"),
        ("[matrix]\nverify = 'maybe'", "matrix.verify: .*boolean"),
        ("matrix = 3", "should be a table"),
        *((f"iterations = {n}", "iterations: ") for n in (0, -1, 1.5, "true", 1_000_001, "'ten'")),
        ("timeout_s = nan", "timeout_s: "),
        ("pool_sizes = [16, 257]", "pool_sizes: .*256"),
        ('name = "a\\u001bb"', "control characters"),
        ("format = 2", "Upgrade qrig"),
        ("# nothing\n", "sets nothing"),
        ("name = 'é'".encode("latin-1"), "Save it as UTF-8"),
    ],
)
def test_mistakes_name_the_file_the_key_and_the_remedy(saved, content, message):
    with pytest.raises(InputError, match=f"file.toml: .*{message}"):
        load_campaign(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "#" * (1 << 20) + "\n",
        "x = " + "[" * 500_000,
        "iterations = " + "9" * 500_000,
        "x = " + '"\\' * 400_000,
        "x = " + '"""\\' * 200_000,
        "a" + ".a" * 400_000 + " = 1",
        "[matrix]\nkex = [" + "'nonsense'," * 90_000 + "]",
    ],
    ids=["large", "deep", "long-number", "quotes", "long-quotes", "dotted", "many-errors"],
)
def test_absurd_files_are_refused_without_hanging(saved, content):
    with pytest.raises(InputError):
        load_campaign(saved(content))


@given(st.binary(max_size=60) | st.text("[]=\"'\n.,#kexmatri1 ", max_size=40).map(str.encode))
def test_any_file_loads_or_is_an_input_error(saved, content):
    try:
        assert load_campaign(saved(content)).iterations >= 1
    except InputError as error:
        message = str(error)
    else:
        return
    assert "file.toml" in message


def test_limits_on_cells_and_samples(saved):
    with pytest.raises(InputError, match="limit of 10,000,000 samples"):
        cells.expand(load_campaign("paper", iterations=1_000_000), load_rig(None))
    rig = load_rig(saved("".join(f"[boards.b{n}]\ntarget = 'host'\n" for n in range(256))))
    with pytest.raises(InputError, match="more than 20,000 cells"):
        cells.expand(load_campaign("paper"), rig)


def test_shipped_files_load():
    assert {load_campaign(name.upper()).name for name in shipped_campaigns()} >= {"paper", "quick"}
    assert all(load_rig(path).boards for path in (CONFIGS / "rigs").glob("*.toml"))
    with pytest.raises(InputError, match="Did you mean 'paper'"):
        load_campaign("papre")
    with pytest.raises(InputError, match="no such campaign file"):
        load_campaign("missing/paper.toml")


def test_rig_files(saved):
    text = "[Boards.Left]\r\nTarget = 'RV32'\r\nHeap = 56_320\r\n[boards.b]\r\ntarget = 'rv32'\r\n"
    rig = load_rig(saved(text.encode("utf-8-sig")))
    assert {name: b.heap_bytes for name, b in rig.boards.items()} == {"Left": 56_320, "b": 107_520}
    assert list(rig.select(["left", "LEFT"]).boards) == ["Left"]
    assert rig.server.bind == "127.0.0.1"
    with pytest.raises(InputError, match="Did you mean 'Left'"):
        rig.select(["lef"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[boards.a]\ntarget = 'rv23'", "boards.a.target: .*Did you mean 'rv32'"),
        ("[boards.a]\ntraget = 'host'", "Did you mean 'target'"),
        ("[board.a]\ntarget = 'host'", "Did you mean 'boards'"),
        ("[boards.a]\nheap = 5000", "boards.a.target: this key is required"),
        ("[boards]\ntarget = 'host'", "should be a table"),
        ("[boards]", "1 to 256 boards"),
        ("[boards.a]\ntarget = 'host'\n[boards.A]\ntarget = 'host'", "differ only in case"),
        ("[boards.'../a']\ntarget = 'host'", "no '/'"),
        ("[server]\nbind = 'everywhere'", "server.bind: 'everywhere' is not an IP address"),
        ("[server]\nsource = 'quantum'", "server.source: unknown source"),
        ("[server]\naddress = '127.0.0.2'", "listens only on 127.0.0.1"),
    ],
)
def test_rig_mistakes(saved, content, message):
    with pytest.raises(InputError, match=message):
        load_rig(saved(content)).server.resolve()
