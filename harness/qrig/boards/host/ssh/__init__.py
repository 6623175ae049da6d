"""Reaching a Linux board over SSH."""
