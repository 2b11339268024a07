"""One job entry a file. Each package lists its type ids in `TYPES`."""
