"""Measured energy: reading a power meter's trace, and finding a run's samples in it."""
