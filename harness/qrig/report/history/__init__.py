"""Many runs as a line for each cell: its trend, its steps, and a gate against creep."""
