"""Running the primitive and leakage trials."""
