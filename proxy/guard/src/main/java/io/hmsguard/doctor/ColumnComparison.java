package io.hmsguard.doctor;

import com.google.common.base.CharMatcher;
import io.hmsguard.metastore.Column;
import io.hmsguard.schema.ColumnDifference;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares lists of columns, ignoring differences between types that Avro cannot express. */
final class ColumnComparison {
    /** The metastore stores this in place of a type that is too long for its database. */
    private static final String NOT_STORED = "<derivedfromdeserializer>";

    private static final Pattern SMALL_INTEGER = Pattern.compile("\\b(tiny|small)int\\b");
    private static final Pattern BOUNDED_STRING = Pattern.compile("\\b(var)?char\\(\\d+\\)");

    private ColumnComparison() {}

    static List<ColumnDifference> between(List<Column> before, List<Column> after) {
        return ColumnDifference.between(plain(before), plain(after)).stream()
                .filter(it -> it.kind() != ColumnDifference.DifferenceKind.RETYPED
                        || !it.before().equals(NOT_STORED))
                .toList();
    }

    static List<ColumnDifference> fromAvro(List<Column> stored, List<Column> ofSchema) {
        return between(stored, ofSchema).stream()
                .filter(it -> it.kind() != ColumnDifference.DifferenceKind.RETYPED
                        || !inAvro(it.before()).equals(inAvro(it.after())))
                .toList();
    }

    static String describe(List<ColumnDifference> differences) {
        return ColumnDifference.withoutShifts(differences).stream()
                .map(ColumnDifference::toString)
                .collect(Collectors.joining(", "));
    }

    private static List<Column> plain(List<Column> columns) {
        return columns.stream()
                .map(column -> new Column(
                        column.name().toLowerCase(Locale.ROOT),
                        CharMatcher.anyOf(" `").removeFrom(column.type()).toLowerCase(Locale.ROOT),
                        ""))
                .toList();
    }

    private static String inAvro(String type) {
        return BOUNDED_STRING
                .matcher(SMALL_INTEGER.matcher(type).replaceAll("int"))
                .replaceAll("string");
    }
}
