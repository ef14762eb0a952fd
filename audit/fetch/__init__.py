"""Downloads MolmoSpaces houses and their objects into a tree of our own."""
