"""Steps that sort, join and compare streams."""

TYPES = {
    "MergeRows": "merge_rows.MergeRows",
    "SortRows": "sort_rows.SortRows",
}
