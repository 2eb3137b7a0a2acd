package io.hmsguard.freshness;

import com.google.common.base.Splitter;
import com.google.common.collect.ObjectArrays;
import io.hmsguard.impala.Statement;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.TableName;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/**
 * What Impala has yet to be told. Like changes merge into one row, which is deleted only when a statement that began
 * after the last of them has succeeded.
 *
 * @param used false if there is no Impala to tell, and so nothing is kept
 */
record Outbox(boolean used) {
    /** Past this many rows for a table, a change to a partition counts as one to the table. */
    private static final int MAX_PER_TABLE = 200;

    /** So does one to a partition with longer values, which PostgreSQL might not index. */
    private static final int MAX_VALUES_LENGTH = 767;

    /** The generation counts the changes that have merged into it. */
    record Item(Effect effect, Instant noticedAt, long notBefore, long generation) {}

    void add(Handle handle, Effect effect, Instant noticedAt) {
        add(handle, effect, noticedAt, 0);
    }

    void addForLater(Handle handle, Effect effect, Instant due) {
        add(handle, effect, due, due.toEpochMilli());
    }

    private void add(Handle handle, Effect effect, Instant noticedAt, long notBefore) {
        if (!used || !Statement.canName(effect.table())) {
            return;
        }
        String table = effect.table().toString();
        boolean full = handle.select("SELECT count(*) FROM outbox WHERE table_name = ?", table)
                        .mapTo(int.class)
                        .one()
                >= MAX_PER_TABLE;
        Effect kept = full || encode(effect.partition()).length() > MAX_VALUES_LENGTH ? effect.widened() : effect;
        handle.execute(
                "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT (table_name, kind, partition_values, not_before) DO UPDATE SET generation = outbox.generation + 1",
                table,
                kept.kind().name(),
                encode(kept.partition()),
                notBefore,
                noticedAt.toEpochMilli());
    }

    /** Oldest first. */
    List<Item> due(Handle handle, TableName table, Instant now) {
        return handle.select(
                        "SELECT * FROM outbox WHERE table_name = ? AND not_before <= ? ORDER BY noticed_at",
                        table.toString(),
                        now.toEpochMilli())
                .map((row, context) -> new Item(
                        new Effect(
                                table,
                                Effect.Kind.valueOf(row.getString("kind")),
                                decode(row.getString("partition_values"))),
                        Instant.ofEpochMilli(row.getLong("noticed_at")),
                        row.getLong("not_before"),
                        row.getLong("generation")))
                .list();
    }

    /** An item into which a change has merged since it was read stays, as of that time. */
    void done(Handle handle, List<Item> items, Instant readAt) {
        String where = " WHERE table_name = ? AND kind = ? AND partition_values = ? AND not_before = ?";
        for (Item item : items) {
            Object[] key = {
                item.effect.table().toString(),
                item.effect.kind().name(),
                encode(item.effect.partition()),
                item.notBefore
            };
            handle.execute(
                    "DELETE FROM outbox" + where + " AND generation = ?", ObjectArrays.concat(key, item.generation));
            handle.execute("UPDATE outbox SET noticed_at = ?" + where, ObjectArrays.concat(readAt.toEpochMilli(), key));
        }
    }

    private static String encode(List<String> values) {
        return values.stream()
                .map(value -> "/" + value.replace("%", "%25").replace("/", "%2F"))
                .collect(Collectors.joining());
    }

    private static List<String> decode(String text) {
        return Splitter.on('/')
                .splitToStream(text)
                .skip(1)
                .map(PartitionNames::unescape)
                .toList();
    }
}
