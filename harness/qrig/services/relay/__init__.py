"""A seeded UDP relay that imitates a network, and needs no privileges."""
