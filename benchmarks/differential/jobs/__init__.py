"""Random nests of jobs and transformations: their variables, parameters and results."""
