"""Steps for HBase, through its Thrift server. They need the extra "hbase"."""

TYPES = {
    "HBaseInput": "hbase_input.HBaseInput",
    "HBaseOutput": "hbase_output.HBaseOutput",
}
