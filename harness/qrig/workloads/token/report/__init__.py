"""What the report shows of the authentication token."""
