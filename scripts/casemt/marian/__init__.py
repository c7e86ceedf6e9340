"""Running Marian: its commands, devices, logs and checkpoints."""
