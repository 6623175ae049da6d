"""Typesetting tables, and reading PDFs."""

import subprocess


def text_of(pdf):
    return subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True, timeout=60)


def typeset(folder):
    inputs = "".join(rf"\input{{{tex.stem}}}\clearpage" for tex in sorted(folder.glob("*.tex")))
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,colortbl}"
    (folder / "all.ltx").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.ltx"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    return text_of(folder / "all.pdf")
