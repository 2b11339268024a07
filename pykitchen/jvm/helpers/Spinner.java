package pykitchen;

import java.util.function.BooleanSupplier;

/**
 * Waits a moment without sleeping, since waking a thread takes longer than a short call.
 * While that fails, it tries less often.
 */
final class Spinner {

    private static final long LONGEST_NANOS = 150_000;
    private static final int MOST_SKIPS = 255;

    private int penalty;
    private int skips;

    void spinUntil(BooleanSupplier isReady) {
        if (isReady.getAsBoolean()) return;
        if (skips > 0) {
            skips--;
            return;
        }
        long start = System.nanoTime();
        while (!isReady.getAsBoolean()) {
            if (System.nanoTime() - start > LONGEST_NANOS) {
                penalty = Math.min(2 * penalty + 1, MOST_SKIPS);
                skips = penalty;
                return;
            }
        }
        penalty /= 2;
    }
}
