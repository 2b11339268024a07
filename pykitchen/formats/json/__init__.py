"""JSON and JSONPath, as Kettle's libraries have them."""
