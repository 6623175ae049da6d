"""Whether time depends on an input's being valid."""
