"""The whole house in MuJoCo, with things and furniture added to it."""
