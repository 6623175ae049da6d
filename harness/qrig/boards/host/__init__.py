"""Linux boards: a process on this machine, or on one that is reached over SSH."""
