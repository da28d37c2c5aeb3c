"""How promising is this link? One file for each algorithm."""
