"""From a run's figures to the configuration that a product should use."""
