"""For the steps that edit and check fields."""
