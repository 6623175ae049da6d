"""What the report shows of the primitive trial."""
