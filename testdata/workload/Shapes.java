import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Stores alike into an inherited field, a static field and a humongous array of arrays. From JDK 21, the stacks of parked
 * virtual threads lie among the objects. Ints and longs change to numbers that look like references, and dirty no card.
 *
 * Usage: java -Xms256m -Xmx256m Shapes SECONDS
 */
public final class Shapes {
    static class Base<T> { static final int CONSTANT = 7; java.util.List<T> generic; T inherited; }
    static final class Derived extends Base<Object> { Object own; int small; long large; }

    static Object latest;
    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        int n = 500_000;
        Derived[] objects = new Derived[n];
        int[][] rows = new int[8 * n][];
        for (int i = 0; i < n; i++) {
            objects[i] = new Derived();
            if (i % 500 == 0 && Runtime.version().feature() >= 21) {
                Runnable task = () -> { while (true) LockSupport.park(); };
                Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
                while (thread.getState() != Thread.State.WAITING) Thread.yield();
            }
        }
        System.gc();
        System.out.println("ready");

        SplittableRandom random = new SplittableRandom(1);
        long end = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9);
        while (System.nanoTime() < end) {
            for (int i = 0; i < 10; i++) {
                objects[random.nextInt(n)].inherited = new StringBuilder();
                rows[random.nextInt(rows.length)] = new int[1];
                objects[random.nextInt(n)].small = -8 * random.nextInt(1 << 24);
                objects[random.nextInt(n)].large = random.nextLong();
            }
            latest = new Object();
            sink = new byte[30_000];
            Thread.sleep(1);
        }
    }
}
