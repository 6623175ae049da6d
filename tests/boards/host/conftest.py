import contextlib
import json

import pytest

from support.sshd import Sshd


@pytest.fixture
def sshd(tmp_path, blank_plots):
    with contextlib.closing(Sshd(tmp_path / "board")) as running:
        yield running


@pytest.fixture
def rig_file(tmp_path):
    def write(**boards):
        path = tmp_path / "rig.toml"
        path.write_text(
            "".join(
                f"[boards.{name}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
                for name, keys in boards.items()
            )
        )
        return path

    return write


@pytest.fixture
def campaign_file(tmp_path):
    def write(trial="pool", iterations=4, boots=2, matrix=""):
        path = tmp_path / "campaign.toml"
        path.write_text(
            f'name = "linux"\ntrials = "{trial}"\niterations = {iterations}\nboots = {boots}\n'
            f'pool_sizes = 32\n[matrix]\nkex = "ml-kem-512"\nsig = "ml-dsa-44"\n'
            f"verify = true\n{matrix}"
        )
        return path

    return write
