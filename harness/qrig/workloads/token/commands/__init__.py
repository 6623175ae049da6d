"""The commands under `qrig token`."""
