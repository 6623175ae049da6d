"""What every kind of board shares: its interface, and the link to the agent that runs on it."""
