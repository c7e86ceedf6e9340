"""A method is a tokeniser, a case scheme and a segmenter, fitted together."""
