"""The formats of what is stored, and what follows from a record alone. No files, no drawing."""
