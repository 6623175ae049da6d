"""A service's settings, when they come from a command's options."""

import re
from collections.abc import Mapping

from qrig.core import files
from qrig.core.errors import InputError


def option(setting: str) -> str:
    return {"groups": "--group", "url": "URL"}.get(setting, f"--{setting.replace('_', '-')}")


def from_options(model: type[files.Model], given: Mapping[str, object]) -> files.Model:
    """Takes the model's fields out of `given`. Its errors name the options."""
    try:
        return files.validate(model, {k: given[k] for k in model.model_fields if k in given}, "")
    except InputError as error:
        named = re.sub(r"(?m)^: (\w+)(?=: )", lambda found: option(found[1]), str(error))
        raise InputError(re.sub(r"(?m)^: ", "", named)) from None
