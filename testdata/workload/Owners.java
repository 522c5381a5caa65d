import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stores references into the JDK's containers in known proportions, so that only their owners tell them apart:
 *
 *   35%  Shop.prices      a HashMap
 *   15%  Shop.stock       another HashMap
 *   25%  Customer.orders  an ArrayList in each of many customers
 *   15%  Owners.VISITS    a ConcurrentHashMap in a static field
 *   10%  Owners.SCRATCH   an array in a ThreadLocal
 *
 * Usage: java -Xms512m -Xmx512m Owners SECONDS [ENTRIES]
 */
public final class Owners {
    static final class Shop {
        final Map<Integer, Object> prices = new HashMap<>();
        final Map<Integer, Object> stock = new HashMap<>();
        final List<Customer> customers = new ArrayList<>();
    }

    static final class Customer {
        final List<Object> orders = new ArrayList<>(List.of("", "", "", ""));
    }

    static final Map<Integer, Object> VISITS = new ConcurrentHashMap<>();
    static final ThreadLocal<Object[]> SCRATCH = ThreadLocal.withInitial(() -> new Object[4_000_000]);
    static Shop shop = new Shop();
    static volatile Object garbage;

    public static void main(String[] args) throws InterruptedException {
        int n = args.length > 1 ? Integer.parseInt(args[1]) : 500_000;
        Integer[] keys = new Integer[n];
        for (int i = 0; i < n; i++) {
            keys[i] = i;
            shop.prices.put(keys[i], "");
            shop.stock.put(keys[i], "");
            shop.customers.add(new Customer());
            VISITS.put(keys[i], "");
        }
        SCRATCH.get();
        System.gc();
        System.out.println("ready");

        SplittableRandom random = new SplittableRandom(1);
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
        while (System.nanoTime() < end) {
            for (int i = 0; i < 35; i++) shop.prices.put(keys[random.nextInt(n)], new long[1]);
            for (int i = 0; i < 15; i++) shop.stock.put(keys[random.nextInt(n)], new int[1]);
            for (int i = 0; i < 25; i++) shop.customers.get(random.nextInt(n)).orders.set(i % 4, new Object());
            for (int i = 0; i < 15; i++) VISITS.put(keys[random.nextInt(n)], new Object());
            for (int i = 0; i < 10; i++) SCRATCH.get()[random.nextInt(4_000_000)] = new Object();
            garbage = new byte[100_000];
            Thread.sleep(1);
        }
    }
}
