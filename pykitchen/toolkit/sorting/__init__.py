"""For the steps that match sorted streams."""
