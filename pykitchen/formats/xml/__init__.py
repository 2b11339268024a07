"""XML, XPath, XSLT and XML Schema."""
