"""Java's expressions on columns, and users' classes on a JVM."""
