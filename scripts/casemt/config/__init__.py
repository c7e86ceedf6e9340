"""The config: its schema, how it is read, and the presets that come with casemt."""
