package kettle;

import java.sql.JDBCType;

/** JDBC's `ResultSetMetaData` for a `JdbcResult`. */
public final class JdbcColumns {
    final RowMetaInterface layout;

    JdbcColumns(RowMetaInterface layout) { this.layout = layout; }

    public int getColumnCount() { return layout.size(); }
    public String getColumnName(int at) { return field(at).name; }
    public String getColumnLabel(int at) { return field(at).name; }
    public int getColumnType(int at) { return JdbcValues.sqlTypeOf(field(at)); }
    public String getColumnTypeName(int at) { return JDBCType.valueOf(getColumnType(at)).getName(); }
    public int getPrecision(int at) { return Math.max(field(at).length, 0); }
    public int getScale(int at) { return Math.max(field(at).precision, 0); }

    private ValueMetaInterface field(int at) { return layout.fields.get(at - 1); }
}
