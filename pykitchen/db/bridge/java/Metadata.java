package bridge;

import java.sql.*;
import pykitchen.RowWriter;

/** What a driver tells of its database. Lists come as rows of texts. Many drivers cannot answer every question. */
public final class Metadata {

    private interface Question<T> {
        T answer() throws SQLException;
    }

    private final Connection connection;
    private final DatabaseMetaData about;

    public Metadata(Gateway gateway) throws SQLException {
        connection = gateway.connection;
        about = connection.getMetaData();
    }

    public String product() { return told(about::getDatabaseProductName, ""); }
    public String quote() { return told(about::getIdentifierQuoteString, "").trim(); }
    public String schema() { return told(hasSchemas() ? connection::getSchema : connection::getCatalog, ""); }
    public boolean foldsToUpperCase() { return told(about::storesUpperCaseIdentifiers, false); }
    public boolean foldsToLowerCase() { return told(about::storesLowerCaseIdentifiers, false); }
    public boolean hasTransactions() { return told(about::supportsTransactions, false); }
    public boolean hasSavepoints() { return told(about::supportsSavepoints, false); }
    public boolean hasBatches() { return told(about::supportsBatchUpdates, false); }

    public byte[] catalogs() throws SQLException { return rows(about.getCatalogs(), "TABLE_CAT"); }
    public byte[] schemas() throws SQLException { return rows(about.getSchemas(), "TABLE_SCHEM"); }

    public byte[] procedures() throws SQLException {
        return rows(about.getProcedures(null, null, "%"), "PROCEDURE_SCHEM", "PROCEDURE_NAME");
    }

    /** A null stands for any schema or type. The names are patterns. */
    public byte[] tables(String schema, String table, String[] types) throws SQLException {
        ResultSet found = about.getTables(asCatalog(schema), asSchema(schema), table, types);
        return rows(found, schemaColumn("TABLE"), "TABLE_NAME", "TABLE_TYPE");
    }

    public byte[] columns(String schema, String table) throws SQLException {
        ResultSet found = about.getColumns(asCatalog(schema), asSchema(schema), table, "%");
        return rows(found, "TABLE_NAME", "COLUMN_NAME", "COLUMN_DEF", "IS_AUTOINCREMENT", "IS_GENERATEDCOLUMN");
    }

    public byte[] primaryKey(String schema, String table) throws SQLException {
        return rows(about.getPrimaryKeys(asCatalog(schema), asSchema(schema), table), "COLUMN_NAME", "KEY_SEQ");
    }

    public byte[] uniqueIndexes(String schema, String table) throws SQLException {
        ResultSet found = about.getIndexInfo(asCatalog(schema), asSchema(schema), table, true, true);
        return rows(found, "INDEX_NAME", "COLUMN_NAME", "FILTER_CONDITION");
    }

    public byte[] referringKeys(String schema, String table) throws SQLException {
        ResultSet found = about.getExportedKeys(asCatalog(schema), asSchema(schema), table);
        return rows(found, "FKTABLE_NAME", "UPDATE_RULE", "DELETE_RULE");
    }

    /** A row for each, as `fields.SqlColumn` has it. */
    static byte[] columnsOf(ResultSetMetaData columns) throws SQLException {
        RowWriter rows = new RowWriter();
        for (int at = 1; at <= columns.getColumnCount(); at++) {
            int place = at;
            rows.beginRow();
            rows.addText(columns.getColumnName(place));
            rows.addText(told(() -> columns.getColumnLabel(place), ""));
            rows.addLong(columns.getColumnType(place));
            rows.addText(told(() -> columns.getColumnTypeName(place), ""));
            rows.addLong(told(() -> columns.getColumnDisplaySize(place), -1));
            rows.addLong(told(() -> columns.getPrecision(place), -1));
            rows.addLong(told(() -> columns.getScale(place), -1));
            rows.addBoolean(told(() -> columns.isSigned(place), false));
            rows.endRow();
        }
        return rows.take();
    }

    /** MySQL's drivers call a schema a catalog. */
    private boolean hasSchemas() { return told(about::supportsSchemasInDataManipulation, true); }
    private String asSchema(String schema) { return hasSchemas() ? schema : null; }
    private String schemaColumn(String prefix) { return prefix + (hasSchemas() ? "_SCHEM" : "_CAT"); }

    private String asCatalog(String schema) {
        if (hasSchemas()) return null;
        return schema != null ? schema : told(connection::getCatalog, null);
    }

    private static byte[] rows(ResultSet result, String... names) throws SQLException {
        RowWriter rows = new RowWriter();
        try (ResultSet open = result) {
            while (open != null && open.next()) {
                rows.beginRow();
                for (String name : names) rows.addText(told(() -> open.getString(name), ""));
                rows.endRow();
            }
        }
        return rows.take();
    }

    private static <T> T told(Question<T> question, T otherwise) {
        try {
            T answer = question.answer();
            return answer == null ? otherwise : answer;
        } catch (SQLException | RuntimeException | AbstractMethodError unable) {
            return otherwise;
        }
    }
}
