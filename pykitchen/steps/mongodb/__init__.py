"""Steps for MongoDB. They need the extra "mongodb"."""

TYPES = {
    "MongoDbDelete": "mongodb_delete.MongoDbDelete",
    "MongoDbInput": "mongodb_input.MongoDbInput",
    "MongoDbOutput": "mongodb_output.MongoDbOutput",
}
