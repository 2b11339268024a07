"""Users' code on the JVM: Java classes, and the Java that scripts call. `kettle/` stands in for Kettle's classes."""
