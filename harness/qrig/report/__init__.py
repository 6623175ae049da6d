"""Statistics, figures and the report. Everything here comes from a run folder."""
