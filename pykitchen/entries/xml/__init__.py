"""Entries that check and transform XML files."""

TYPES = {
    "XML_WELL_FORMED": "well_formed.WellFormed",
    "XSD_VALIDATOR": "xsd.XsdValidator",
    "XSLT": "xslt.Xslt",
}
