"""Energy: estimated from time, or measured by a power meter."""
