package bridge;

import java.util.*;

/** Java's default zone is the run's. But some drivers keep the first that they see, unless told of another. */
final class Zones {

    private static final String FIRST = TimeZone.getDefault().getID();

    private Zones() {}

    /** Null if the driver need not be told, since not every driver takes a calendar. */
    static Calendar ofRun() {
        TimeZone zone = TimeZone.getDefault();
        return zone.getID().equals(FIRST) ? null : new GregorianCalendar(zone);
    }
}
