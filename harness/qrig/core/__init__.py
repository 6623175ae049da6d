"""What every layer shares: errors, paths, processes and the rig's vocabulary."""
