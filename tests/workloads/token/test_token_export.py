import pytest

from qrig import InputError
from qrig.report.results import load_results
from qrig.tools.importing.folder import write_run
from qrig.workloads.token.report.answer import token_answers
from support.cli import rows
from support.importing import export_text, imported, resaved
from support.token_runs import token_run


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
    before, after = (token_answers(load_results(each)) for each in (run, again))
    assert [each.headline for each in after] == [each.headline for each in before]
    host, rv32 = (" ".join(each.details) for each in after)
    assert "pipe" not in host
    assert "Falcon-1024 signs within 140,000 bytes of heap, beside" in rv32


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
