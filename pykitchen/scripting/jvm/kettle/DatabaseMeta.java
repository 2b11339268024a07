package kettle;

import java.sql.ResultSet;
import java.sql.SQLException;

/** A connection's settings, with their variables put in. */
public class DatabaseMeta {

    final Wire wire;
    /** The number under which Python keeps the connection. */
    final String number;
    private final String[] about;

    private DatabaseMeta(Wire wire, String[] about) {
        this.wire = wire;
        this.number = about[8];
        this.about = about;
    }

    /** In the file at that depth. Null if it has none of the name. */
    public static DatabaseMeta find(int depth, String name) {
        Wire wire = Wire.ofThread();
        String[] about = name == null ? new String[0] : wire.ask("database", "find", depth, name);
        return about.length == 0 ? null : new DatabaseMeta(wire, about);
    }

    public String getName() { return about[0]; }
    public String getPluginId() { return about[1]; }
    public String getHostname() { return about[2]; }
    public String getDatabasePortNumberString() { return about[3]; }
    public String getDatabaseName() { return about[4]; }
    public String getUsername() { return about[5]; }
    public String getPassword() { return about[6]; }
    public boolean supportsBooleanDataType() { return Boolean.parseBoolean(about[7]); }
    public String getURL() throws KettleDatabaseException { return ask("driver", number)[0]; }
    public String getDriverClass() { return ask("driver", number)[1]; }
    public String quoteField(String name) { return Const.isEmpty(name) ? null : ask("quote", number, name)[0]; }
    public String environmentSubstitute(String text) { return text == null ? null : wire.ask("expand", 0, text)[0]; }
    public String toString() { return getName(); }

    public String getQuotedSchemaTableCombination(String schema, String table) {
        return ask("qualify", number, environmentSubstitute(schema), environmentSubstitute(table))[0];
    }

    /** The position counts from 0. */
    public Object getValueFromResultSet(ResultSet result, ValueMetaInterface field, int at)
        throws KettleDatabaseException {
        try {
            return JdbcValues.read(result, at + 1, field);
        } catch (SQLException failure) {
            throw new KettleDatabaseException(failure.getMessage(), failure);
        }
    }

    private String[] ask(Object... question) { return wire.ask(Wire.behind(question, "database")); }
}
