"""Reading a YAML file as people save it."""

from pathlib import Path

import yaml

from qrig.core.errors import InputError
from qrig.core.saved_text import read_text


def read_yaml(path: Path) -> object:
    """Every value is text: a serial number such as 0001 must not turn into a number."""
    try:
        return yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error
