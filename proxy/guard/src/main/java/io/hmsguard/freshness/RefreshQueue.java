package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import com.google.common.collect.ObjectArrays;
import com.google.common.math.LongMath;
import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.TableName;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * The changes that Impala has yet to be told of. Equal changes merge into one row, which is deleted only when a
 * statement that began after the last of them has succeeded.
 *
 * @param used false if no Impala is configured, in which case nothing is kept
 */
record RefreshQueue(boolean used, InstantSource clock) {
    /** Past this many rows for a table, a change to a partition counts as one to the table. */
    private static final int MAX_PER_TABLE = 200;

    /** A change to a partition with longer values counts as one to the table, since PostgreSQL might not index it. */
    private static final int MAX_VALUES_LENGTH = 767;

    /** The metastore finishes a write whose client has gone, so the refresh is repeated after these delays. */
    static final List<Duration> REPEATS = List.of(Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofHours(1));

    private static final String INSERT =
            "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, 1, ?) ON CONFLICT (table_name, kind, partition_values, not_before) DO UPDATE SET generation = outbox.generation + 1";

    /** One row of the queue. The generation counts the changes that have merged into it. */
    record QueuedChange(Effect effect, RefreshCause cause, Instant noticedAt, long notBefore, long generation) {}

    void add(Handle handle, Effect effect, RefreshCause cause, Instant noticedAt) {
        add(handle, effect, cause, noticedAt, 0);
    }

    void add(Handle handle, Effect effect, RefreshCause cause) {
        add(handle, effect, cause, clock.instant());
    }

    void addForLater(Handle handle, Effect effect, RefreshCause cause, Duration delay) {
        Instant due = clock.instant().plus(delay);
        add(handle, effect, cause, due, due.toEpochMilli());
    }

    /** Queues later refreshes for a write that may still be running. Times are rounded up, so that rows merge. */
    void addRepeats(Handle handle, Effect effect) {
        Instant lostAt = clock.instant();
        for (Duration delay : REPEATS) {
            long step = delay.toMillis() / 60;
            long due = LongMath.divide(lostAt.plus(delay).toEpochMilli(), step, RoundingMode.CEILING) * step;
            add(handle, effect, RefreshCause.WRITE, Instant.ofEpochMilli(due), due);
        }
    }

    /** Queues a full reload of each table, since anything about it may have changed. */
    void addWhole(Handle handle, List<TableName> tables, Instant noticedAt) {
        PreparedBatch batch = handle.prepareBatch(INSERT);
        for (TableName table : tables) {
            if (used && ImpalaStatement.canName(table)) {
                batch.add(
                        table.toString(),
                        Effect.Kind.TABLE_AND_PARTITIONS.name(),
                        "",
                        0L,
                        noticedAt.toEpochMilli(),
                        RefreshCause.RECOVERY.name());
            }
        }
        batch.execute();
    }

    private void add(Handle handle, Effect effect, RefreshCause cause, Instant noticedAt, long notBefore) {
        if (!used || !ImpalaStatement.canName(effect.table())) {
            return;
        }
        String table = effect.table().toString();
        boolean full =
                handle.select("SELECT count(*) FROM outbox WHERE table_name = ? AND not_before <= ?", table, notBefore)
                                .mapTo(int.class)
                                .one()
                        >= MAX_PER_TABLE;
        Effect kept = full || !canHold(encode(effect)) ? effect.widened() : effect;
        handle.execute(
                INSERT, table, kept.kind().name(), encode(kept), notBefore, noticedAt.toEpochMilli(), cause.name());
    }

    List<QueuedChange> due(Handle handle, TableName table, Instant now) {
        return handle.select(
                        "SELECT * FROM outbox WHERE table_name = ? AND not_before <= ? ORDER BY noticed_at",
                        table.toString(),
                        now.toEpochMilli())
                .map((row, context) -> new QueuedChange(
                        decode(table, Effect.Kind.valueOf(row.getString("kind")), row.getString("partition_values")),
                        RefreshCause.stored(row.getString("cause")),
                        Instant.ofEpochMilli(row.getLong("noticed_at")),
                        row.getLong("not_before"),
                        row.getLong("generation")))
                .list();
    }

    /** Deletes the items. One into which a change has merged since it was read stays, dated to that read. */
    void done(Handle handle, List<QueuedChange> items, Instant readAt) {
        String where = " WHERE table_name = ? AND kind = ? AND partition_values = ? AND not_before = ?";
        for (QueuedChange item : items) {
            Object[] key = {
                item.effect.table().toString(), item.effect.kind().name(), encode(item.effect), item.notBefore
            };
            handle.execute(
                    "DELETE FROM outbox" + where + " AND generation = ?", ObjectArrays.concat(key, item.generation));
            handle.execute("UPDATE outbox SET noticed_at = ?" + where, ObjectArrays.concat(readAt.toEpochMilli(), key));
        }
    }

    /** PostgreSQL's text cannot hold a zero, and one row that fails would keep all others from being stored. */
    private static boolean canHold(String values) {
        return values.length() <= MAX_VALUES_LENGTH && values.indexOf(0) < 0;
    }

    /** Writes a slash before each value. If the partition was given by name, its keys come first, each with a comma. */
    private static String encode(Effect effect) {
        return Stream.concat(
                        effect.keys().stream().map(key -> escape(key).replace(",", "%2C") + ","),
                        effect.partition().stream().map(value -> "/" + escape(value)))
                .collect(Collectors.joining());
    }

    private static String escape(String text) {
        return text.replace("%", "%25").replace("/", "%2F");
    }

    private static Effect decode(TableName table, Effect.Kind kind, String text) {
        List<String> parts = Splitter.on('/').splitToList(text);
        return new Effect(
                table,
                kind,
                parts.stream().skip(1).map(PartitionNames::unescape).toList(),
                Splitter.on(',')
                        .omitEmptyStrings()
                        .splitToStream(parts.get(0))
                        .map(PartitionNames::unescape)
                        .toList());
    }
}
