"""What everything uses: the run's environment, variables, the log, errors, stops, threads and child programs."""
