"""Entries that run other files."""

TYPES = {
    "JOB": "job.RunJob",
    "SHELL": "shell.Shell",
    "TRANS": "transformation.RunTransformation",
}
