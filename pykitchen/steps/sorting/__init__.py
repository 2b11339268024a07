"""Steps that sort, join and compare streams."""

TYPES = {
    "JoinRows": "join_rows.JoinRows",
    "MergeJoin": "merge_join.MergeJoin",
    "MergeRows": "merge_rows.MergeRows",
    "MultiwayMergeJoin": "multiway_merge_join.MultiwayMergeJoin",
    "SortRows": "sort_rows.SortRows",
    "SortedMerge": "sorted_merge.SortedMerge",
    "StreamLookup": "stream_lookup.StreamLookup",
}
