"""What the simulated key managers and the login service share: JSON over HTTP, in a child."""
