"""Steps that read, write, transform and validate XML."""

TYPES = {
    "AddXML": "add_xml.AddXml",
    "TypeExitEdi2XmlStep": "edi_to_xml.EdiToXml",
    "XMLInput": "old_xml_input.OldXmlInput",
    "XMLInputStream": "xml_input_stream.XmlInputStream",
    "XMLJoin": "xml_join.XmlJoin",
    "XMLOutput": "xml_output.XmlOutput",
    "XSDValidator": "xsd_validator.XsdValidator",
    "XSLT": "xslt.Xslt",
    "getXMLData": "get_xml_data.GetXmlData",
}
