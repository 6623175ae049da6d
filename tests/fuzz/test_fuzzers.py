"""The parsers of the server, the entropy client and the agent, under libFuzzer."""

import pytest

from qrig.core.paths import TARGETS
from support.c_programs import C_FOLDER
from support.fuzzing import assert_survived, fuzz

pytestmark = pytest.mark.builds

# The source under test, and inputs to start from.
FUZZERS = {
    "request": (
        "server/request.c",
        [
            "bytes=32&path=mixed",
            "random_number/8",
            "http://127.0.0.1:6065/entropy?bytes=4096",
            "text/html, application/json;q=0.9, */*;q=0.125",
        ],
    ),
    "source_spec": ("server/source/raw.c", ["system", "device:/dev/x", "quantis:usb:12"]),
    "number_reply": (
        "entropy/protocol/number_reply.c",
        [
            '{"random_number": 18446744073709551615, "return": 0, "source": "a\\"b"}',
            '{"error_message":"x","fallback":true,"return":1}',
        ],
    ),
    "console_line": ("runtime/agent/line.c", ["@7 ca size=32 hex=00ff name=lab"]),
}


@pytest.mark.parametrize("name", FUZZERS)
def test_a_parser_survives(tmp_path, name):
    source, seeds = FUZZERS[name]
    assert_survived(fuzz(tmp_path, C_FOLDER / f"fuzz/{name}.c", TARGETS / source, seeds))


def test_a_planted_overrun_is_found(tmp_path):
    source = (TARGETS / "entropy/protocol/number_reply.c").read_text()
    spoilt = source.replace(" && rest->end - rest->at > 1", "")
    assert spoilt != source
    (tmp_path / "spoilt.c").write_text(spoilt)
    fuzzer, (_, seeds) = C_FOLDER / "fuzz/number_reply.c", FUZZERS["number_reply"]
    # Addresses steer the fuzzer too, so the seed does not fix how soon it gets there.
    done = fuzz(tmp_path, fuzzer, tmp_path / "spoilt.c", seeds, runs=20_000_000)
    assert "heap-buffer-overflow" in done.stderr
