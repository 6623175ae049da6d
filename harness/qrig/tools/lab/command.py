"""`qrig new lab`."""

import json
import os
import shlex
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import out
from qrig.core import commits, paths
from qrig.core.errors import InputError

app = typer.Typer(no_args_is_help=True)
_STARTER = Path(__file__).with_name("starter")
# Under their own names, tools would take these for the package's.
_RENAMED = {
    "gitignore": ".gitignore",
    "nightly.yml": ".github/workflows/nightly.yml",
    "noxfile.py.txt": "noxfile.py",
    "test_handshake.py.txt": "tests/test_handshake.py",
}


def _requirements() -> str:
    """It names where this qrig came from. A bare name would install whatever an index has by it."""
    origin = json.loads(distribution("qeaas-rig").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", "file:///path/of/qrig"), commits.own_commit() or "COMMIT"
    if vcs := origin.get("vcs_info"):
        return f"qeaas-rig[lab] @ {vcs['vcs']}+{url}@{vcs['commit_id']}\n"
    return (
        "# Where qrig was installed from. For other machines, name its repository instead:\n"
        f"# qeaas-rig[lab] @ git+https://HOST/qrig.git@{commit.removesuffix(commits.EDITED)}\n"
        f"qeaas-rig[lab] @ {url}\n"
    )


def _files() -> dict[str, bytes]:
    sources = {_RENAMED.get(file.name, file.name): file for file in sorted(_STARTER.iterdir())}
    sources |= {f"notebooks/{file.name}": file for file in sorted(paths.NOTEBOOKS.glob("*.ipynb"))}
    for name in ("manifest.json", "samples.jsonl"):
        sources[f"example/{name}"] = paths.EXAMPLE_RUN / name
    # Under results, the example would count as the first run of the lab's history.
    contents = {
        name: file.read_bytes().replace(b"results/example", b"example")
        for name, file in sources.items()
    }
    return contents | {"requirements.txt": _requirements().encode()}


@app.command()
def lab(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new folder.")]) -> None:
    """Write a rig file, a campaign, a test, a noxfile, notebooks and a nightly workflow."""
    files = _files()
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} has {', '.join(taken[:8])} already, and nothing is ever overwritten. "
            "Give another folder."
        )
    try:
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from error
    out.print(f"Wrote {len(files)} files. README.md says what each is for.", soft_wrap=True)
    out.print(f"To try it: cd {shlex.quote(str(folder))} && pytest", soft_wrap=True)
