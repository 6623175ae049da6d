"""Making a run folder from files of samples. docs/import.md describes the formats."""
