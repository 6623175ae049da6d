"""The run folder. docs/results.md describes its files."""
