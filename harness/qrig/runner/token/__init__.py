"""Running the token trial."""
