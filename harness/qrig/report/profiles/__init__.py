"""How the firmware was built, and what difference that made."""
