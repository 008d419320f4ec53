"""Other loggers into our log, and our records out to Python."""
