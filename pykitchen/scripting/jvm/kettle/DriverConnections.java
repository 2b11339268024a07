package kettle;

import java.sql.Connection;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** Hands a driver's connection from Python to a user's thread, since messages hold only text. */
public final class DriverConnections {
    private static final Map<String, Connection> OFFERED = new ConcurrentHashMap<>();

    public static String offer(Connection connection) {
        String key = UUID.randomUUID().toString();
        OFFERED.put(key, connection);
        return key;
    }

    static Connection take(String key) { return OFFERED.remove(key); }
}
