import pytest

from qrig import InputError
from qrig.tools.importing.folder import write_run
from support.cli import rows
from support.importing import export_text, imported, resaved
from support.reports import answer
from workloads.token.token_runs import token_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return token_run(tmp_path_factory.mktemp("token"), iterations=5)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        dict.fromkeys(("algorithm", "op", "trial"), str.upper),
        {"algorithm": lambda name: name.replace("ecdsa-p384", "ECDSA P-384")},
        {"trial": lambda name: "".join(chr(ord(letter) + 0xFEE0) for letter in name)},  # full width
    ],
)
def test_a_token_run_comes_back_with_the_same_samples(run, changes):
    found = imported(resaved(run, changes))
    assert found.manifest.cells == run.manifest.cells
    assert [row | {"imported_from": ""} for row in found.rows] == rows(export_text(run))


def test_an_import_has_the_same_costs_but_knows_no_static_ram(run, tmp_path):
    (tmp_path / "export.csv").write_text(export_text(run))
    again, _ = write_run([tmp_path / "export.csv"], tmp_path / "run")
    for board in ("host", "rv32"):
        assert answer(again, board)[0].text == answer(run, board)[0].text
    assert not any("pipe" in each.text for each in answer(again, "host"))
    ram = [each.data for each in answer(again, "rv32") if each.kind == "signing-ram"]
    assert (ram[1]["algorithm"], ram[1]["heap"], ram[1]["static"]) == ("Falcon-1024", 140_000, None)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"op": lambda _: "verify"}, "op 'verify' is none of the token's: keygen, unlock"),
        ({"algorithm": lambda _: ""}, "the row has no .*algorithm"),
    ],
)
def test_a_row_that_is_no_operation_of_a_token_is_refused(run, changes, complaint):
    with pytest.raises(InputError, match=complaint):
        imported(resaved(run, changes))
