import java.util.SplittableRandom;

/**
 * Has two sites. Hot.value takes 95% of the stores, into a few objects whose cards stay dirty. Spread.value takes the rest,
 * and nearly each of those dirties a card. Either can run alone, for the JVM's own count of its cards.
 *
 * Usage: java -Xms512m -Xmx512m HotCards hot|spread|both SECONDS [HOT_OBJECTS]
 */
public final class HotCards {
    static final class Hot { Object value; }
    static final class Spread { Object value; long a, b, c, d, e; }

    static volatile Object sink;

    public static void main(String[] args) throws InterruptedException {
        Hot[] hot = new Hot[args.length > 2 ? Integer.parseInt(args[2]) : 4_000];
        Spread[] spread = new Spread[2_000_000];
        java.util.Arrays.setAll(hot, i -> new Hot());
        java.util.Arrays.setAll(spread, i -> new Spread());
        System.gc();
        System.out.println("ready");

        int hotStores = args[0].equals("spread") ? 0 : 1900, spreadStores = args[0].equals("hot") ? 0 : 100;
        SplittableRandom random = new SplittableRandom(1);
        long end = System.nanoTime() + (long) (Double.parseDouble(args[1]) * 1e9);
        while (System.nanoTime() < end) {
            for (int i = 0; i < hotStores; i++) hot[random.nextInt(hot.length)].value = new Object();
            for (int i = 0; i < spreadStores; i++) spread[random.nextInt(spread.length)].value = new Object();
            sink = new byte[100_000];
            Thread.sleep(1);
        }
    }
}
