package kettle;

import java.sql.ResultSet;
import java.sql.SQLException;

/** A connection's settings, with their variables put in. */
public class DatabaseMeta {
    final Wire wire;
    private final String[] about;

    DatabaseMeta(Wire wire, String[] about) {
        this.wire = wire;
        this.about = about;
    }

    public String getName() { return about[0]; }
    public String getPluginId() { return about[1]; }
    public String getHostname() { return about[2]; }
    public String getDatabasePortNumberString() { return about[3]; }
    public String getDatabaseName() { return about[4]; }
    public String getUsername() { return about[5]; }
    public String getPassword() { return about[6]; }
    public boolean supportsBooleanDataType() { return Boolean.parseBoolean(about[7]); }
    public String getURL() throws KettleDatabaseException { return ask("driver", getName())[0]; }
    public String getDriverClass() { return ask("driver", getName())[1]; }
    public String quoteField(String name) { return Const.isEmpty(name) ? null : ask("quote", getName(), name)[0]; }
    public String environmentSubstitute(String text) { return text == null ? null : wire.ask("expand", 0, text)[0]; }
    public String toString() { return getName(); }

    public String getQuotedSchemaTableCombination(String schema, String table) {
        return ask("qualify", getName(), environmentSubstitute(schema), environmentSubstitute(table))[0];
    }

    /** The position counts from 0. */
    public Object getValueFromResultSet(ResultSet result, ValueMetaInterface field, int at) throws KettleDatabaseException {
        try {
            return JdbcValues.read(result, at + 1, field);
        } catch (SQLException failure) {
            throw new KettleDatabaseException(failure.getMessage(), failure);
        }
    }

    private String[] ask(Object... question) { return wire.ask(Wire.behind(question, "database")); }
}
