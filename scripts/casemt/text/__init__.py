"""Lines, files and letter case: what every other folder builds on."""
