"""Carrying out a plan: builds, the server, the boards, and the run folder."""
