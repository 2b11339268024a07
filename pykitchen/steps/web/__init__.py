"""Steps that call web services."""

TYPES = {
    "HTTP": "http_get.HttpGet",
    "HTTPPOST": "http_post.HttpPost",
    "Rest": "rest.Rest",
    "WebServiceAvailable": "available.WebServiceAvailable",
}
