"""Things to put in a house: which there are, their shapes, and the ways in which they rest."""
