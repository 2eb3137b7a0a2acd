package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaException;
import io.hmsguard.impala.Statement;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.Effect;
import io.hmsguard.metastore.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The cheapest statements that are correct for one table's pending changes. */
final class Plan {
    /** A statement, and the items that it takes care of. */
    record Step(Statement statement, List<Outbox.Item> items) {}

    private Plan() {}

    /** The keys are empty where the table is not known, or cannot be refreshed by partition. */
    static List<Step> of(TableName table, List<Column> keys, List<Outbox.Item> items, int maxPartitions) {
        if (items.isEmpty()) {
            return List.of();
        } else if (items.stream().anyMatch(item -> item.effect().kind() == Effect.Kind.EXISTENCE)) {
            return List.of(new Step(Statement.invalidate(table), items));
        }
        Map<Optional<Statement>, List<Outbox.Item>> byPartition = items.stream()
                .collect(Collectors.groupingBy(
                        item -> Statement.refresh(table, keys, item.effect().partition()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        if (byPartition.containsKey(Optional.<Statement>empty()) || byPartition.size() > maxPartitions) {
            return List.of(new Step(
                    Statement.refresh(
                            table,
                            items.stream().anyMatch(item -> item.effect().kind().altersKnownPartitions())),
                    items));
        }
        return byPartition.entrySet().stream()
                .map(entry -> new Step(entry.getKey().orElseThrow(), entry.getValue()))
                .toList();
    }

    /** Whether Impala says that the metastore has no such table. It says so too when it cannot reach the metastore. */
    static boolean findsNoTable(Statement statement, ImpalaException error) {
        return statement.kind() == Statement.Kind.INVALIDATE && error.says("Table not found");
    }

    /** What to ask for instead, if the error says that the statement will never work. */
    static Optional<Effect.Kind> fallback(Statement statement, ImpalaException error) {
        if (statement.kind() != Statement.Kind.INVALIDATE
                && error.says(
                        "Table does not exist",
                        "Database does not exist",
                        "Table not found",
                        "Error loading metadata for table",
                        "Failed to load metadata for table", // it keeps that failure, and gives it to every REFRESH
                        "no longer exists in the Hive MetaStore")) {
            return Optional.of(Effect.Kind.EXISTENCE);
        } else if (!statement.options().isEmpty() && error.says("Invalid query option")) {
            return Optional.of(Effect.Kind.EXISTENCE); // Impala 3 has no other way to reload known partitions
        }
        boolean rejectsClause = statement.kind() == Statement.Kind.REFRESH_PARTITION
                && error.says("AnalysisException", "ParseException");
        return rejectsClause ? Optional.of(Effect.Kind.TABLE_AND_PARTITIONS) : Optional.empty();
    }
}
