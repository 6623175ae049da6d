"""A workload and a kind of board, from outside qrig."""
