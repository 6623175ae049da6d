"""Following calls through made-up logs, whose right answers are known."""

import pytest

from qrig.build.elf import Function
from qrig.core.errors import QrigError
from qrig.tools.profiling import calls, qemu_log
from qrig.tools.profiling.qemu_log import Block, Ending
from qrig.tools.profiling.symbols import UNKNOWN, Symbols

CALL, RETURN, JUMP, READ = Ending


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        pytest.param(0x008000EF, CALL, id="jal ra"),
        pytest.param(0x008002EF, CALL, id="jal t0"),
        pytest.param(0x000780E7, CALL, id="jalr a5"),
        pytest.param(0x2021, CALL, id="c.jal"),
        pytest.param(0x9782, CALL, id="c.jalr a5"),
        pytest.param(0x00008067, RETURN, id="ret"),
        pytest.param(0x8082, RETURN, id="c.ret"),
        pytest.param(0x00028067, JUMP, id="jr t0"),
        pytest.param(0x8782, JUMP, id="c.jr a5"),
        pytest.param(0xB0202573, READ, id="csrr minstret"),
        pytest.param(0xB8202573, None, id="csrr minstreth"),
        pytest.param(0x0080006F, None, id="j"),
        pytest.param(0xA021, None, id="c.j"),
        pytest.param(0x9002, None, id="c.ebreak"),
        pytest.param(0x80AA, None, id="c.mv ra,a0"),
    ],
)
def test_how_a_block_ends(code, ending):
    assert qemu_log.ending_of(code) is ending


def test_a_tail_call_returns_to_the_callers_caller():
    blocks = [
        Block(0, 4, 1, "qr_trial_x", CALL),
        Block(100, 104, 1, "qr_span_start", READ),
        Block(104, 106, 2, "qr_span_start", RETURN),
        Block(4, 8, 3, "qr_trial_x", CALL),
        Block(200, 204, 5, "wrapper", None),
        Block(300, 304, 7, "worker", RETURN),
        Block(8, 12, 11, "qr_trial_x", READ),
    ]
    costs = {cost.stack: cost.instructions for cost in calls.follow(blocks, ()).costs}
    assert costs == {
        ("qr_trial_x",): 14,
        ("qr_trial_x", "qr_span_start"): 2,
        ("qr_trial_x", "wrapper"): 5,
        ("qr_trial_x", "wrapper", "worker"): 7,
    }


def test_a_return_to_the_wrong_place_is_an_error():
    blocks = [Block(0, 4, 1, "a", CALL), Block(8, 12, 1, "b", RETURN), Block(16, 20, 1, "c", None)]
    with pytest.raises(QrigError, match="b returned to c"):
        calls.follow(blocks, ())


def test_static_functions_that_share_a_name_are_told_apart():
    symbols = Symbols(
        [
            Function("mix.part.0", 8, 8, "a.c"),
            Function("mix", 16, 8, "b.c"),
            Function("once.isra.0", 24, 8, "b.c"),
        ]
    )
    names = [symbols.name_at(address) for address in (0, 15, 16, 24, 32)]
    assert names == [UNKNOWN, "mix@a.c", "mix@b.c", "once", UNKNOWN]
