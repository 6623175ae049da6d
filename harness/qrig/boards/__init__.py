"""The kinds of board, with one folder for each."""
