"""Reading and writing lines, files and stored folders."""
