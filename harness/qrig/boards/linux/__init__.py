"""Linux machines: what they say about themselves, and reaching one over SSH."""
