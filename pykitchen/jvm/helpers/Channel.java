package pykitchen;

import java.io.*;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** Messages between Python and a thread that runs a user's code. `channel.py` is the other side. */
public final class Channel {

    /** Unwinds the thread once Python has left. It is no Exception, so that users' handlers let it pass. */
    public static final class Closed extends Error {}

    private static final int MOST_WAITING = 8;
    private static final long GRACE_MILLIS = 1000;
    private static final InheritableThreadLocal<Channel> OF_THREAD = new InheritableThreadLocal<>();

    static {
        System.setOut(console('1', System.out));
        System.setErr(console('2', System.err));
    }

    private final Queue<byte[]> toPython = new ConcurrentLinkedQueue<>();
    private final Queue<byte[]> toJava = new ConcurrentLinkedQueue<>();
    private final Spinner pythonsSpinner = new Spinner();
    private final Spinner javasSpinner = new Spinner();
    private volatile boolean isClosed;
    private volatile boolean hasEnded;
    private volatile Runnable onAbandon;
    private Thread thread;

    // For the thread

    /** A message is dropped if Python has left. */
    public synchronized void send(byte[] message) {
        await(() -> toPython.size() < MOST_WAITING);
        if (!isClosed) toPython.add(message);
        notifyAll();
    }

    public byte[] receive() {
        javasSpinner.spinUntil(() -> !toJava.isEmpty());
        if (toJava.isEmpty()) await(() -> !toJava.isEmpty());
        if (isClosed) throw new Closed();
        return toJava.remove();
    }

    public boolean isClosed() { return isClosed; }

    /** It is run, in a thread of its own, if Python leaves before the work is done. Null withdraws it. */
    public void onAbandon(Runnable action) { onAbandon = action; }

    // For Python

    public void start(String name, Runnable work) {
        thread = daemon(name, () -> {
            OF_THREAD.set(this);
            try {
                work.run();
            } finally {
                end();
            }
        });
    }

    public synchronized void put(byte[] message) {
        toJava.add(message);
        notifyAll();
    }

    /** Null if the channel is closed, or the thread has ended. */
    public byte[] take() {
        pythonsSpinner.spinUntil(() -> !toPython.isEmpty());
        synchronized (this) {
            await(() -> !toPython.isEmpty() || hasEnded);
            notifyAll();
            return isClosed ? null : toPython.poll();
        }
    }

    public synchronized void close() {
        isClosed = true;
        notifyAll();
    }

    /** Closes, and gives the thread time to clean up. Then it is interrupted, and at last stopped or left behind. */
    public void finish() throws InterruptedException {
        Runnable action = onAbandon;
        close();
        if (action != null) daemon(thread.getName(), action).join(GRACE_MILLIS);
        thread.join(GRACE_MILLIS);
        thread.interrupt();
        thread.join(GRACE_MILLIS);
        try {
            if (thread.isAlive()) Thread.class.getMethod("stop").invoke(thread);
        } catch (ReflectiveOperationException sinceJava20) {
            thread.setPriority(Thread.MIN_PRIORITY);
        }
    }

    private synchronized void end() {
        hasEnded = true;
        notifyAll();
    }

    /** An interruption is the user's own affair, so it is kept for later. */
    private synchronized void await(BooleanSupplier isReady) {
        boolean wasInterrupted = false;
        while (!isClosed && !isReady.getAsBoolean()) {
            try {
                wait();
            } catch (InterruptedException interruption) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) Thread.currentThread().interrupt();
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((failed, thrown) -> {
            if (!(thrown instanceof Closed)) failed.getThreadGroup().uncaughtException(failed, thrown);
        });
        thread.start();
        return thread;
    }

    /** What a thread prints goes through its channel, behind the stream's number, to keep its place in the log. */
    private static PrintStream console(char number, PrintStream original) {
        OutputStream routed = new OutputStream() {
            public void write(int letter) { write(new byte[] { (byte) letter }, 0, 1); }

            public void write(byte[] text, int start, int length) {
                Channel channel = OF_THREAD.get();
                if (channel == null || channel.isClosed) {
                    original.write(text, start, length);
                    original.flush();
                    return;
                }
                byte[] message = new byte[1 + length];
                message[0] = (byte) number;
                System.arraycopy(text, start, message, 1, length);
                channel.print(message);
            }
        };
        try {
            return new PrintStream(routed, true, "UTF-8");
        } catch (UnsupportedEncodingException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** It never waits for room, since all steps share the stream's lock. */
    private synchronized void print(byte[] message) {
        toPython.add(message);
        notifyAll();
    }
}
