"""What the HBase steps share."""
