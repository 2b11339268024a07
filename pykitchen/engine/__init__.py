"""Plans and runs transformations, walks jobs, and defines what steps and entries implement."""
