package pykitchen;

import java.time.ZoneId;
import java.util.*;
import java.util.function.Supplier;

/** The default zone while runs with different zones overlap. It answers as that of the asking thread's run. */
final class ThreadsZone extends TimeZone {

    private final Supplier<TimeZone> zone;

    ThreadsZone(Supplier<TimeZone> zone) { this.zone = zone; }

    public String getID() { return zone.get().getID(); }
    public ZoneId toZoneId() { return ZoneId.of(getID(), ZoneId.SHORT_IDS); }
    public int getOffset(long date) { return zone.get().getOffset(date); }
    public int getRawOffset() { return zone.get().getRawOffset(); }
    public void setRawOffset(int offset) { zone.get().setRawOffset(offset); }
    public int getDSTSavings() { return zone.get().getDSTSavings(); }
    public boolean useDaylightTime() { return zone.get().useDaylightTime(); }
    public boolean inDaylightTime(Date date) { return zone.get().inDaylightTime(date); }

    public int getOffset(int era, int year, int month, int day, int dayOfWeek, int milliseconds) {
        return zone.get().getOffset(era, year, month, day, dayOfWeek, milliseconds);
    }
}
