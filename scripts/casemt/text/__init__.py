"""Letter case, languages and the case variants of a test set."""
