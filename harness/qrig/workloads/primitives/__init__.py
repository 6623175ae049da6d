"""The primitives workload."""
