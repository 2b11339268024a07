"""Job entries for Hadoop."""

TYPES = {
    "HadoopCopyFilesPlugin": "copy_files.HadoopCopyFiles",
}
