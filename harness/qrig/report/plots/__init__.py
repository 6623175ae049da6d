"""Figures, drawn the same way for pages and for papers."""
