"""Running the hybrid trial."""
