"""What tests share: builders for Kettle files, and servers on loopback."""
