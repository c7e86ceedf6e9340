"""Running Marian: its commands, logs and checkpoints."""
