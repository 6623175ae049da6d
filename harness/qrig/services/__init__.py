"""What runs beside the boards: the entropy server and its certificates."""
