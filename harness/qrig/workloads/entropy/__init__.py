"""The entropy workload."""
