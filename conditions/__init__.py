"""What varies: designs, presets, allocation, plans and payoffs."""
