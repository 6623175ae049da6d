"""Running the entropy server."""
