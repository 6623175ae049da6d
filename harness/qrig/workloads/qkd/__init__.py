"""The qkd workload."""
