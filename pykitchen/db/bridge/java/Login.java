package bridge;

import java.sql.*;
import java.util.*;

/** Finds the driver for a URL, and logs in. */
public final class Login {

    private final String url;
    private final Properties properties = new Properties();
    private final Driver driver;

    static {
        Zones.ofRun(); // notes the zone that the drivers are loaded in
    }

    /** The first of the `classes` that is there and takes the URL serves it; or else any in the jars that does. */
    public Login(String[] classes, String url, String[] entries) throws SQLException, ReflectiveOperationException {
        for (int at = 0; at < entries.length; at += 2) properties.setProperty(entries[at], entries[at + 1]);
        this.url = url;
        synchronized (Login.class) { // drivers that are loaded side by side can deadlock in DriverManager
            Driver named = named(classes);
            driver = named != null ? named : announced();
        }
    }

    public String driverClass() { return driver.getClass().getName(); }

    public String[] knownOptions() throws SQLException {
        DriverPropertyInfo[] known = driver.getPropertyInfo(url, (Properties) properties.clone());
        return Arrays.stream(known).map(option -> option.name).toArray(String[]::new);
    }

    public Gateway open() throws SQLException {
        Connection connection = driver.connect(url, (Properties) properties.clone());
        if (connection == null) throw new SQLException(driverClass() + " does not take the URL");
        return new Gateway(connection);
    }

    private Driver named(String[] classes) throws SQLException, ReflectiveOperationException {
        for (String name : classes) {
            Class<?> found;
            try {
                found = Class.forName(name);
            } catch (ClassNotFoundException absent) {
                continue;
            }
            if (!Driver.class.isAssignableFrom(found)) continue; // it may have registered another
            Driver candidate = (Driver) found.getDeclaredConstructor().newInstance();
            if (candidate.acceptsURL(url)) return candidate;
        }
        return null;
    }

    private Driver announced() throws SQLException {
        Iterator<Driver> services = ServiceLoader.load(Driver.class, Login.class.getClassLoader()).iterator();
        while (true) {
            try {
                if (!services.hasNext()) return DriverManager.getDriver(url);
                Driver candidate = services.next();
                if (candidate.acceptsURL(url)) return candidate;
            } catch (ServiceConfigurationError | LinkageError unfit) {
                // another database's driver, which cannot be loaded
            }
        }
    }
}
