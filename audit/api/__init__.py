"""The front door for programs: a call for each command. Each imports what it needs as it runs."""
