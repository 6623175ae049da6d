"""A benchmark's section of a report."""
