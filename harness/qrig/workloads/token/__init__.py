"""The token workload."""
