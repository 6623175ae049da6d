"""Typesetting tables, and reading PDFs."""

import subprocess


def text_of(pdf):
    return subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True, timeout=60)


def typeset(folder):
    inputs = "".join(rf"\input{{{tex.stem}}}\clearpage" for tex in sorted(folder.glob("*.tex")))
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx,colortbl}"
    preamble += r"\textwidth=7in\columnsep=0.33in\textheight=9.2in\hoffset=-0.3in\voffset=-0.8in"
    (folder / "all.ltx").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.ltx"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return text_of(folder / "all.pdf")
