"""The native messaging host that the Web eID browser extension talks to."""
