"""Starting a repository of a lab's own."""
