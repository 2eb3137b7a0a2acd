package io.hmsguard.impala;

import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** A statement that reloads all or part of one table. Every name and value in it has been checked. */
public record ImpalaStatement(StatementKind kind, String sql, Map<String, String> options) {
    /** The kinds of statement, the cheapest first. */
    public enum StatementKind {
        REFRESH_PARTITION,
        REFRESH_TABLE,
        INVALIDATE
    }

    private static final Pattern NAME = Pattern.compile("\\w{1,128}");

    /** Impala builds a partition's name from the literal with its escapes still in, so a value must need none. */
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^'\"\\\\]]+");

    /** Impala would call {@code hr=07} {@code hr=7}, not find that, and drop the partition from its cache. */
    private static final Pattern PLAIN_NUMBER = Pattern.compile("0|-?[1-9]\\d{0,17}");

    /** Impala allows no other names, so it has no such table. */
    public static boolean canName(TableName table) {
        return NAME.matcher(table.database()).matches()
                && NAME.matcher(table.table()).matches();
    }

    public static ImpalaStatement invalidate(TableName table) {
        return new ImpalaStatement(StatementKind.INVALIDATE, "INVALIDATE METADATA " + quoted(table), Map.of());
    }

    /** Without the option, Impala keeps the definitions of the partitions that it knows. */
    public static ImpalaStatement refresh(TableName table, boolean knownPartitionsToo) {
        return new ImpalaStatement(
                StatementKind.REFRESH_TABLE,
                "REFRESH " + quoted(table),
                knownPartitionsToo ? Map.of("REFRESH_UPDATED_HMS_PARTITIONS", "true") : Map.of());
    }

    /**
     * Returns nothing if a value has no safe literal. Keys go in the table's order, or Impala misses a new partition.
     */
    public static Optional<ImpalaStatement> refresh(TableName table, List<Column> keys, List<String> values) {
        if (keys.isEmpty() || keys.size() != values.size()) {
            return Optional.empty();
        }
        StringJoiner clause = new StringJoiner(", ", " PARTITION (", ")");
        for (int i = 0; i < keys.size(); i++) {
            Optional<String> literal = literal(keys.get(i), values.get(i));
            if (literal.isEmpty() || !NAME.matcher(keys.get(i).name()).matches()) {
                return Optional.empty();
            }
            clause.add("`" + keys.get(i).name() + "`=" + literal.get());
        }
        return Optional.of(
                new ImpalaStatement(StatementKind.REFRESH_PARTITION, "REFRESH " + quoted(table) + clause, Map.of()));
    }

    private static Optional<String> literal(Column key, String value) {
        if (value.equals(PartitionNames.NULL_VALUE)) {
            return Optional.of("NULL");
        } else if (key.isWholeNumber()) {
            return Optional.of(value).filter(PLAIN_NUMBER.asMatchPredicate());
        }
        String type = key.type().toLowerCase(Locale.ROOT);
        // A varchar is not quotable: a literal is a STRING, which Impala will not narrow.
        boolean quotable = type.equals("string") || (type.equals("date") && value.matches("\\d{4}-\\d{2}-\\d{2}"));
        return quotable && PLAIN_TEXT.matcher(value).matches() ? Optional.of("'" + value + "'") : Optional.empty();
    }

    private static String quoted(TableName table) {
        if (!canName(table)) {
            throw new IllegalArgumentException("Impala has no table named " + table);
        }
        return table.quoted();
    }
}
