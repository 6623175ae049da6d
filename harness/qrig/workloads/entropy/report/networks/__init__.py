"""What the relay's networks do to post-quantum handshakes, beside classical ones."""
