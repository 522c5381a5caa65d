import java.time.Instant;
import java.util.SplittableRandom;

/**
 * A server that notes when each of its sessions was last used: as an Instant, or after the cure as a long.
 *
 * Usage: java -Xms1g -Xmx1g Sessions instant|long SECONDS
 */
public final class Sessions {
    static final class Session { Instant lastUsed; long lastUsedMillis; String user; }

    static volatile Object response;

    public static void main(String[] args) throws InterruptedException {
        Session[] sessions = new Session[4_000_000];
        java.util.Arrays.setAll(sessions, i -> new Session());
        boolean asInstant = args[0].equals("instant");
        SplittableRandom random = new SplittableRandom(1);
        long start = System.nanoTime(), end = start + (long) (Double.parseDouble(args[1]) * 1e9);
        for (long request = 1; System.nanoTime() < end; request++) {
            Session session = sessions[random.nextInt(sessions.length)];
            if (asInstant) session.lastUsed = Instant.now();
            else session.lastUsedMillis = System.currentTimeMillis();
            if (random.nextInt(50) == 0) session.user = "user" + request;
            response = new byte[1_000];
            // 300 requests a millisecond, so that both ways do the same work
            if (request % 300 == 0 && System.nanoTime() - start < request / 300 * 1_000_000) Thread.sleep(1);
        }
    }
}
