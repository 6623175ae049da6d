"""Commands that work on a run's files, or beside a run."""
