"""How `auto` searches: a portfolio of attacks, then variations on the best."""
