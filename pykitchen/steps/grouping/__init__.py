"""Steps that aggregate, thin out and reshape rows."""

TYPES = {
    "AggregateRows": "aggregate_rows.AggregateRows",
    "AnalyticQuery": "analytic_query.AnalyticQuery",
    "CloneRow": "clone_row.CloneRow",
    "ClosureGenerator": "closure_generator.ClosureGenerator",
    "Denormaliser": "denormaliser.Denormaliser",
    "Flattener": "flattener.Flattener",
    "Flatterner": "flattener.Flattener",
    "GroupBy": "group_by.GroupBy",
    "MemoryGroupBy": "memory_group_by.MemoryGroupBy",
    "Normaliser": "normaliser.Normaliser",
    "ReservoirSampling": "reservoir_sampling.ReservoirSampling",
    "SampleRows": "sample_rows.SampleRows",
    "Unique": "unique_rows.UniqueRows",
    "UniqueRowsByHashSet": "unique_rows.UniqueRowsByHashSet",
    "UnivariateStats": "univariate_stats.UnivariateStats",
}
