"""The errors that users see. Their messages name the cause and the remedy."""


class QrigError(Exception):
    """Something ran and failed. The command line exits with status 1."""


class InputError(QrigError):
    """Bad input, found before anything started. The command line exits with status 2."""
