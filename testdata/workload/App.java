import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.store.ByteBuffersDirectory;

/**
 * Puts a real library under a load that can change during the run.
 *
 * Usage: java App caffeine|hsqldb|lucene THREADS END_S:OPS_PER_S,...
 *
 * Each phase lasts until that uptime, and a rate of 0 is flat out. Prints each phase's throughput.
 * Needs the three libraries on the class path (Debian: libcaffeine-java, libhsqldb-java, liblucene8-java).
 */
public final class App {
    private interface Operation {
        void run(SplittableRandom random) throws Exception;
    }

    private static final int BATCH = 200;
    private static final LongAdder done = new LongAdder();
    private static volatile int rate;
    private static volatile Object sink;

    /** A full cache, whose every read relinks old entries. */
    private static Callable<Operation> caffeine() {
        int size = 2_000_000;
        Cache<Long, byte[]> cache = Caffeine.newBuilder().maximumSize(size).executor(Runnable::run).build();
        for (long key = 0; key < size; key++) {
            cache.put(key, new byte[100]);
        }
        return () -> random -> {
            long key = random.nextInt(size + size / 20);
            if (cache.getIfPresent(key) == null || random.nextInt(20) == 0) {
                cache.put(key, new byte[100]);
            }
            sink = new byte[400];
        };
    }

    /** An indexed table in memory: one update for three queries. */
    private static Callable<Operation> hsqldb() throws Exception {
        int rows = 600_000;
        Connection setUp = DriverManager.getConnection("jdbc:hsqldb:mem:x;hsqldb.tx=mvcc", "SA", "");
        setUp.createStatement().execute("create table t(id int primary key, k int, s varchar(40))");
        setUp.createStatement().execute("create index ik on t(k)");
        PreparedStatement insert = setUp.prepareStatement("insert into t values(?, ?, ?)");
        Random keys = new Random(1);
        for (int id = 0; id < rows; id++) {
            insert.setInt(1, id);
            insert.setInt(2, keys.nextInt(rows));
            insert.setString(3, "s" + id);
            insert.execute();
        }
        return () -> {
            Connection connection = DriverManager.getConnection("jdbc:hsqldb:mem:x", "SA", "");
            PreparedStatement update = connection.prepareStatement("update t set k = ?, s = ? where id = ?");
            PreparedStatement select = connection.prepareStatement("select s from t where k = ?");
            return random -> {
                if (random.nextInt(4) == 0) {
                    update.setInt(1, random.nextInt(rows));
                    update.setString(2, "u" + random.nextInt());
                    update.setInt(3, random.nextInt(rows));
                    update.execute();
                    return;
                }
                select.setInt(1, random.nextInt(rows));
                try (ResultSet found = select.executeQuery()) {
                    while (found.next()) {
                        sink = found.getString(1);
                    }
                }
            };
        };
    }

    /** An index in memory, whose documents are replaced. It writes few references to old objects. */
    private static Callable<Operation> lucene() throws Exception {
        IndexWriter index = new IndexWriter(new ByteBuffersDirectory(),
                new IndexWriterConfig(new StandardAnalyzer()).setRAMBufferSizeMB(64));
        return () -> random -> {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < 60; i++) {
                text.append('w').append(Integer.toString((int) Math.pow(200_000, random.nextDouble()), 36)).append(' ');
            }
            String id = "" + random.nextInt(300_000);
            Document document = new Document();
            document.add(new StringField("id", id, Field.Store.YES));
            document.add(new TextField("b", text.toString(), Field.Store.NO));
            index.updateDocument(new Term("id", id), document);
        };
    }

    private static void work(Operation operation, int seed, int threads) {
        SplittableRandom random = new SplittableRandom(seed);
        try {
            while (true) {
                long start = System.nanoTime();
                for (int i = 0; i < BATCH; i++) {
                    operation.run(random);
                }
                done.add(BATCH);
                int perSecond = rate;
                if (perSecond > 0) {
                    LockSupport.parkNanos(start + 1_000_000_000L * BATCH * threads / perSecond - System.nanoTime());
                }
            }
        } catch (Exception e) {
            e.printStackTrace();
        }
    }

    private static double uptime() {
        return ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
    }

    public static void main(String[] args) throws Exception {
        Callable<Operation> newOperation;
        switch (args[0]) {
            case "caffeine": newOperation = caffeine(); break;
            case "hsqldb": newOperation = hsqldb(); break;
            case "lucene": newOperation = lucene(); break;
            default: throw new IllegalArgumentException("no such load: " + args[0]);
        }
        int threads = Integer.parseInt(args[1]);
        String[] phases = args[2].split(",");
        rate = Integer.parseInt(phases[0].split(":")[1]);
        System.out.printf("loaded %.1f%n", uptime());

        for (int t = 0; t < threads; t++) {
            Operation operation = newOperation.call();
            int seed = t;
            Thread thread = new Thread(() -> work(operation, seed, threads), "app" + t);
            thread.setDaemon(true);
            thread.start();
        }
        for (String phase : phases) {
            int end = Integer.parseInt(phase.split(":")[0]);
            rate = Integer.parseInt(phase.split(":")[1]);
            double start = uptime();
            done.reset();
            Thread.sleep(Math.max(1, (long) ((end - start) * 1000)));
            System.out.printf("phase %.1f-%.1f rate=%d ops/s=%.0f%n", start, uptime(), rate, done.sum() / (uptime() - start));
        }
        System.out.println("DONE");
        Thread.sleep(900);
        System.exit(0);
    }
}
