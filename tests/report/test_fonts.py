"""Names that matplotlib's own font cannot draw."""

import subprocess

import pytest

import qrig
from qrig.report.plots import canvas
from support.runs import handshake, made_up_run

# No font has this one, from the last block of rare Chinese characters in Unicode 13.
RARE = "\U0003134a"


class Named:
    def __init__(self, name):
        self.title = name

    def draw(self):
        figure, [axes] = canvas.stacked("title", [("heading 板", 1)])
        canvas.label_rows(axes, [self.title], "ms")
        return figure


def poppler(*command, pdf):
    done = subprocess.run(command, input=pdf, capture_output=True, timeout=60, check=True)
    return done.stdout.decode()


def test_a_chinese_name_is_drawn_with_a_font_that_has_it(caplog):
    # A missing glyph is a warning, which fails any test.
    pdf = canvas.render(Named("测试板"), "pdf")
    assert "测试板" in poppler("pdftotext", "-", "-", pdf=pdf)
    fonts = poppler("pdffonts", "-", pdf=pdf).splitlines()[2:]
    assert [font for font in fonts if "DejaVu" not in font]
    assert not [font for font in fonts if "LastResort" in font]
    assert b"<text" not in canvas.render(Named("测试板"), "svg")
    assert not caplog.records


def test_a_letter_that_no_font_has_is_never_drawn_as_a_box(tmp_path):
    assert f">{RARE}</text>" in canvas.render(Named(RARE), "svg").decode()
    run = made_up_run(tmp_path / "run", {handshake("p256", "ecdsa-p256", board=RARE): range(1, 6)})
    with pytest.raises(qrig.InputError, match=f"no font on this machine has '{RARE}'"):
        qrig.write_for_paper(run.path)
    assert not list((run.path / "paper").iterdir())
