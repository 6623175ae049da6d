"""Pinned sources, tools, and the cache of built images."""
