"""Steps for Avro and Parquet files, and the Hadoop and S3 editions of the text file steps."""

TYPES = {
    "AvroInput": "avro_input_legacy.AvroInputLegacy",
    "AvroInputNew": "avro_input.AvroInput",
    "AvroOutput": "avro_output.AvroOutput",
    "AvroOutputPlugin": "avro_output_plugin.AvroOutputPlugin",
    "HadoopFileInputPlugin": "hadoop_files.HadoopFileInput",
    "HadoopFileOutputPlugin": "hadoop_files.HadoopFileOutput",
    "ParquetInput": "parquet_input.ParquetInput",
    "ParquetOutput": "parquet_output.ParquetOutput",
    "S3CSVINPUT": "s3_files.S3CsvInput",
    "S3FileOutputPlugin": "s3_files.S3FileOutput",
}
