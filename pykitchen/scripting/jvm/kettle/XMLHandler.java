package kettle;

import java.io.*;
import java.util.*;
import javax.xml.parsers.*;
import org.w3c.dom.*;
import org.xml.sax.*;

/** Reads XML. Tags are matched in any case, and no document may have a DOCTYPE. */
public class XMLHandler {

    public static Document loadXMLString(String text) throws KettleXMLException {
        return parsed(new InputSource(new StringReader(text)));
    }

    public static Node loadXMLString(String text, String tag) throws KettleXMLException {
        return getSubNode(loadXMLString(text), tag);
    }

    public static Document loadXMLFile(String name) throws KettleXMLException {
        try (InputStream stream = KettleVFS.getInputStream(name)) {
            return parsed(new InputSource(stream));
        } catch (IOException | KettleFileException failure) {
            throw new KettleXMLException(failure.getMessage(), failure);
        }
    }

    public static List<Node> getNodes(Node parent, String tag) {
        List<Node> found = new ArrayList<>();
        for (
            Node child = parent == null ? null : parent.getFirstChild();
            child != null;
            child = child.getNextSibling()
        ) {
            if (child.getNodeName().equalsIgnoreCase(tag)) found.add(child);
        }
        return found;
    }

    public static int countNodes(Node parent, String tag) { return getNodes(parent, tag).size(); }
    public static Node getSubNode(Node parent, String tag) { return getSubNodeByNr(parent, tag, 0); }

    public static Node getSubNode(Node parent, String tag, String inner) {
        return getSubNode(getSubNode(parent, tag), inner);
    }

    public static Node getSubNodeByNr(Node parent, String tag, int number) {
        List<Node> found = getNodes(parent, tag);
        return number >= 0 && number < found.size() ? found.get(number) : null;
    }

    public static String getTagValue(Node parent, String tag) {
        for (Node child : getNodes(parent, tag)) {
            if (child.hasChildNodes()) return child.getFirstChild().getNodeValue();
        }
        return null;
    }

    public static String getTagValue(Node parent, String tag, String inner) {
        return getTagValue(getSubNode(parent, tag), inner);
    }

    public static String getNodeValue(Node node) {
        for (Node child = node == null ? null : node.getFirstChild(); child != null; child = child.getNextSibling()) {
            if (child.getNodeValue() != null) return child.getNodeValue();
        }
        return null;
    }

    public static String getTagAttribute(Node node, String name) {
        Node attribute = node == null || node.getAttributes() == null ? null : node.getAttributes().getNamedItem(name);
        return attribute == null ? null : attribute.getNodeValue();
    }

    private static Document parsed(InputSource source) throws KettleXMLException {
        try {
            DocumentBuilderFactory parsers = DocumentBuilderFactory.newInstance();
            parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            return parsers.newDocumentBuilder().parse(source);
        } catch (IOException | ParserConfigurationException | SAXException failure) {
            throw new KettleXMLException("The XML cannot be read: " + failure.getMessage(), failure);
        }
    }
}
