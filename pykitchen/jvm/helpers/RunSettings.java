package pykitchen;

import java.nio.charset.Charset;
import java.util.*;

/**
 * What Java holds for the whole process, but each run has of its own. A thread sees the zone and the system properties
 * of the run that it has entered, and so do the threads that it starts. The locale cannot differ between threads.
 */
public final class RunSettings {

    private static final InheritableThreadLocal<RunSettings> ENTERED = new InheritableThreadLocal<>();
    private static final List<RunSettings> OPEN = new ArrayList<>();
    private static final Properties INITIAL = (Properties) System.getProperties().clone();

    private final ClassLoader loader;
    private final TimeZone zone;
    private final Locale locale;
    private final Properties properties = (Properties) INITIAL.clone();
    private volatile boolean isClosed;

    /** `entries` are the names and values of system properties, in turn. */
    public RunSettings(ClassLoader loader, String zone, String[] entries) {
        for (int at = 0; at < entries.length; at += 2) properties.setProperty(entries[at], entries[at + 1]);
        this.loader = loader;
        this.zone = TimeZone.getTimeZone(zone);
        this.locale = new Locale(properties.getProperty("user.language"), properties.getProperty("user.country"));
        synchronized (OPEN) {
            refuseWhatCannotDiffer();
            OPEN.add(this);
            Locale.setDefault(locale);
            publish();
        }
    }

    public void enter() {
        if (ENTERED.get() == this) return;
        ENTERED.set(this);
        Thread.currentThread().setContextClassLoader(loader);
    }

    public void close() {
        synchronized (OPEN) {
            isClosed = true;
            OPEN.remove(this);
            publish();
        }
    }

    private void refuseWhatCannotDiffer() {
        String charset = properties.getProperty("file.encoding");
        if (Charset.isSupported(charset) && !Charset.forName(charset).equals(Charset.defaultCharset())) {
            throw new IllegalStateException(
                "Java was started with the file.encoding " + Charset.defaultCharset() + ", and cannot change to " +
                charset + ". Give this run a process of its own."
            );
        }
        if (!OPEN.isEmpty() && !OPEN.get(0).locale.equals(locale)) {
            throw new IllegalStateException(
                "Another run is using Java in the locale " + OPEN.get(0).locale + ", and this one has " + locale +
                ". Run them one after the other, or in two processes."
            );
        }
    }

    /** A run that is alone gets the plain defaults, which it may change as in Kettle. */
    private static void publish() {
        if (OPEN.isEmpty()) {
            System.setProperties((Properties) INITIAL.clone());
            return;
        }
        RunSettings oldest = OPEN.get(0);
        boolean zonesAgree = OPEN.stream().allMatch(each -> each.zone.equals(oldest.zone));
        TimeZone.setDefault(zonesAgree ? oldest.zone : new ThreadsZone(() -> entered(oldest).zone));
        System.setProperties(OPEN.size() == 1 ? oldest.properties : new ThreadsProperties(oldest));
    }

    private static RunSettings entered(RunSettings otherwise) {
        RunSettings entered = ENTERED.get();
        return entered == null || entered.isClosed ? otherwise : entered;
    }

    /** Single properties are those of the thread's run. A listing has only Java's own. */
    private static final class ThreadsProperties extends Properties {
        private final RunSettings oldest;

        ThreadsProperties(RunSettings oldest) {
            this.oldest = oldest;
            putAll(INITIAL);
        }

        public String getProperty(String name) { return own().getProperty(name); }
        public Object get(Object name) { return own().get(name); }
        public boolean containsKey(Object name) { return own().containsKey(name); }
        public Object setProperty(String name, String value) { return own().setProperty(name, value); }
        public Object remove(Object name) { return own().remove(name); }

        private Properties own() { return entered(oldest).properties; }
    }
}
