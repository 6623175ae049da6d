"""The entropy client's sections of a report."""
