"""What a config asks for: the systems, runs and test sets of a study, checked beforehand."""
