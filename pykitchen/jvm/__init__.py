"""The one JVM of the process, for users' JDBC drivers, Java classes and scripts. It starts at its first use."""
