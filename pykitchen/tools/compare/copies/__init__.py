"""What stands in for each of production's databases."""
