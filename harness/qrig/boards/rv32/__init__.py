"""The emulated bare-metal board."""
