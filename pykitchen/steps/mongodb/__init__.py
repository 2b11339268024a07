"""Steps for MongoDB. They need the extra "mongodb"."""

TYPES = {
    "MongoDbInput": "mongodb_input.MongoDbInput",
    "MongoDbOutput": "mongodb_output.MongoDbOutput",
}
