"""The JDBC bridge beside Kettle, on the H2, HSQLDB and Derby jars in Kettle's own lib folder."""
