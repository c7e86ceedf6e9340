"""The validated config, the plan it implies, and the trained systems it yields."""
