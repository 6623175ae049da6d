"""Where a trial's instructions and heap go on the emulated board."""
