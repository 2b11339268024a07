"""Steps that call web services."""

TYPES = {
    "HTTP": "http_get.HttpGet",
    "HTTPPOST": "http_post.HttpPost",
    "Rest": "rest.Rest",
    "RssInput": "rss_input.RssInput",
    "WebServiceAvailable": "available.WebServiceAvailable",
    "WebServiceLookup": "web_service.WebServiceLookup",
}
