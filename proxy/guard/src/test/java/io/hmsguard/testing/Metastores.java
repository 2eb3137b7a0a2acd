package io.hmsguard.testing;

import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** One real metastore of each version for all tests. Its standing tables are never written to. */
public final class Metastores {
    public static final String DB = "risk";
    public static final short ALL = -1;
    public static final SampleTable SMALL = SampleTable.of("small", 1, 3);
    public static final SampleTable TEN = SampleTable.of("ten", 2, 5);
    public static final SampleTable ELEVEN = SampleTable.of("eleven", 1, 11);
    /** Ten partitions for each desk, five for each day. */
    public static final SampleTable BIG = SampleTable.of("big", 5, 10);
    /** Only on Hive 4. */
    public static final SampleTable WIDE = new SampleTable(DB, "wide", 12, 100, 2);

    /** Two users who may read notifications, each from one address. */
    private static final Map<String, String> PROXY_USERS = Map.of(
            "hadoop.proxyuser.from-catalogd.hosts", "127.0.0.2", "hadoop.proxyuser.from-guard.hosts", "127.0.0.1");

    private static final Map<HiveVersion, Metastore> RUNNING = new EnumMap<>(HiveVersion.class);
    private static final AtomicInteger NEXT_TABLE = new AtomicInteger();
    private static Metastore onS3;

    private Metastores() {}

    public static Metastore hive4() {
        return of(HiveVersion.HIVE_4_0);
    }

    /** Returns a new scripted metastore with the same tables, which the caller may change and must close. */
    public static ScriptedMetastore scripted() throws Exception {
        return new ScriptedMetastore(SMALL, TEN, ELEVEN, BIG, WIDE);
    }

    public static synchronized Metastore of(HiveVersion version) {
        return RUNNING.computeIfAbsent(version, Metastores::start);
    }

    /** A Hive 4 metastore with no tables, which can make folders in {@link SharedS3}. */
    public static synchronized Metastore onS3() throws Exception {
        if (onS3 == null) {
            onS3 = Metastore.onDerby(List.of(), SharedS3.get().hadoopSettings());
        }
        return onS3;
    }

    /** A table for one test to change. */
    public static SampleTable newTable(int desks, int days) throws Exception {
        SampleTable table = new SampleTable(DB, "own_" + NEXT_TABLE.incrementAndGet(), desks, days, 2);
        hive4().create(table);
        return table;
    }

    private static Metastore start(HiveVersion version) {
        try {
            return version == HiveVersion.HIVE_4_0
                    ? Metastore.onDerby(List.of(), PROXY_USERS, SMALL, TEN, ELEVEN, BIG, WIDE)
                    : Metastore.onDerby(version, SMALL, TEN, ELEVEN, BIG);
        } catch (Exception e) {
            throw new IllegalStateException("cannot start " + version, e);
        }
    }
}
