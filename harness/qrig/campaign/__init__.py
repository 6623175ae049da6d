"""Campaign and rig files, and the plan that they give."""
