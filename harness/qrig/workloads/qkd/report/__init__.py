"""The hybrid QKD session against its controls."""
