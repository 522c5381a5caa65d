import java.util.ArrayDeque;
import java.util.SplittableRandom;

/**
 * A shop that remembers the last products that each customer looked at: in an ArrayDeque of Longs, or after the cure in a long[].
 *
 * Usage: java -Xms1g -Xmx1g Views deque|array SECONDS
 */
public final class Views {
    static final int KEPT = 4;

    static final class Customer {
        final ArrayDeque<Long> recentViews;
        final long[] recentViewIds;
        int views;

        Customer(boolean asDeque) {
            recentViews = asDeque ? new ArrayDeque<>(KEPT) : null;
            recentViewIds = asDeque ? null : new long[KEPT];
        }

        void view(long product) {
            if (recentViews != null) {
                if (recentViews.size() == KEPT) recentViews.removeFirst();
                recentViews.addLast(product);
            } else {
                recentViewIds[views++ % KEPT] = product;
            }
        }
    }

    static volatile Object response;

    public static void main(String[] args) throws InterruptedException {
        boolean asDeque = args[0].equals("deque");
        Customer[] customers = new Customer[1_500_000];
        java.util.Arrays.setAll(customers, i -> new Customer(asDeque));
        System.gc();

        SplittableRandom random = new SplittableRandom(1);
        long start = System.nanoTime(), end = start + Long.parseLong(args[1]) * 1_000_000_000L;
        for (long request = 1; System.nanoTime() < end; request++) {
            customers[random.nextInt(customers.length)].view(1_000 + random.nextInt(1_000_000));
            response = new byte[1_000];
            // 200 requests a millisecond, so that both ways do the same work
            if (request % 200 == 0 && System.nanoTime() - start < request / 200 * 1_000_000) Thread.sleep(1);
        }
    }
}
