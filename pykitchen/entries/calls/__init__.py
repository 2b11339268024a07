"""Entries that run other files."""

TYPES = {
    "JOB": "job.RunJob",
    "TRANS": "transformation.RunTransformation",
}
