"""What kind of thing a step or entry type is that pykitchen lacks."""

_REPORTS = "AutoDoc PentahoReportingOutput"
_MAP_REDUCE = "HadoopEnterPlugin HadoopExitPlugin HadoopJobExecutorPlugin HadoopTransJobExecutorPlugin HBaseRowDecoder"
_OF_KETTLE = """
    AccessOutput AmazonEMRJobExecutorPlugin AmazonHiveJobExecutorPlugin CallEndpointStep CassandraInput CassandraOutput
    CouchDbInput CreateSharedDimensions DataRefineryBuildModel DATASOURCE_PUBLISH DTD_VALIDATOR ElasticSearchBulk
    FieldMetadataAnnotation FileStream GetPreviousRowField GetSlaveSequence
    GPBulkLoader GPLoad HadoopPigScriptExecutorPlugin HL7Input HL7MLLPAcknowledge HL7MLLPInput InfobrightOutput
    Jms2Consumer Jms2Producer LDAPInput LDAPOutput LDIFInput LucidDBBulkLoader LucidDBStreamingLoader MAIL_VALIDATOR
    MondrianInput MonetDBAgileMart MonetDBBulkLoader MQTTConsumer MQTTProducer MS_ACCESS_BULK_LOAD MSSQL_BULK_LOAD
    OlapInput OozieJobExecutor OpenERPObjectDelete OpenERPObjectInput OpenERPObjectOutputImport OrcInput OrcOutput
    PALO_CUBE_CREATE PALO_CUBE_DELETE PaloCellInput PaloCellOutput PaloDimInput PaloDimOutput PGP_DECRYPT_FILES
    PGP_ENCRYPT_FILES PGP_VERIFY_FILES PGPDecryptStream PGPEncryptStream RssOutput RuleAccumulator RuleExecutor
    SalesforceDelete SalesforceInput SalesforceInsert SalesforceUpdate SalesforceUpsert SapInput SASInput Script
    SecretKeyGenerator ShapeFileReader SNMP_TRAP SocketReader SocketWriter SparkSubmit SqoopExport SqoopImport
    SSTableOutput SymmetricCryptoTrans SYSLOG SyslogMessage TableAgileMart TALEND_JOB_EXEC TeraFast TeraFastPlugin
    TypeExitGoogleAnalyticsInputStep VectorWiseBulkLoader XMLInputSax
"""
_KINDS = {"it makes a report": _REPORTS, "it is part of MapReduce": _MAP_REDUCE, "it ships with Kettle": _OF_KETTLE}


def reason(type_id: str) -> str:
    for kind, type_ids in _KINDS.items():
        if type_id.lower() in type_ids.lower().split():
            return kind
    return "it comes from a third-party plug-in"
