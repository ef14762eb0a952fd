"""Works out what a scene offers a robot, and writes it up as a manifest."""
