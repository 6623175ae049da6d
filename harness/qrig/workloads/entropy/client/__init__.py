"""The entropy client for programs on Linux."""
