"""Steps that run another transformation or a job."""

TYPES = {
    "Injector": "boundaries.Injector",
    "JobExecutor": "job_executor.JobExecutor",
    "Mapping": "mapping.Mapping",
    "MappingInput": "boundaries.MappingInput",
    "MappingOutput": "boundaries.MappingOutput",
    "MetaInject": "meta_inject.MetaInject",
    "SimpleMapping": "mapping.SimpleMapping",
    "SingleThreader": "single_threader.SingleThreader",
    "TransExecutor": "trans_executor.TransExecutor",
}
