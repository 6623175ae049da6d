"""The commands that run the entropy server and keep its certificates."""
