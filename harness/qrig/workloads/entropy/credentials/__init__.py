"""The chains, keys and pre-shared keys of a deployment: a user's own, or made for a run."""
