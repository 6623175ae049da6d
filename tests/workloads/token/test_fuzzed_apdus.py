from pathlib import Path

import pytest

from qrig.core.paths import TARGETS
from support.fuzzing import assert_survived, fuzz

pytestmark = pytest.mark.builds

# Each APDU follows its length.
SEEDS = ["\x09\x00\x20\x00\x01\x041234", "\x05\x00\x24\x00\x01\x00", "\x07\x10\x5a\x7f\x21\x02ab"]


def test_the_parser_survives(tmp_path):
    fuzzer = Path(__file__).with_name("fuzz_apdu.c")
    assert_survived(fuzz(tmp_path, fuzzer, TARGETS / "token/transport.c", SEEDS))
