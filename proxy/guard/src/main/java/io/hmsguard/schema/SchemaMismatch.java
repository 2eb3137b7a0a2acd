package io.hmsguard.schema;

import org.apache.avro.Schema;

/**
 * One reason why files of one schema are not read correctly with another.
 *
 * @param field its path in the reader's schema, such as {@code address.city}; empty for the whole record
 * @param reader the type that is wanted
 * @param writer the type that the files have, or the wanted one if they lack the field
 * @param detail the name or the symbols that the mismatch concerns
 */
record SchemaMismatch(MismatchKind kind, String field, Schema reader, Schema writer, String detail) {
    /** The ways in which two schemas can fail to match. */
    enum MismatchKind {
        NO_DEFAULT,
        /** The detail is the branch that the default belongs to, if there is one. */
        UNUSABLE_DEFAULT,
        DEFAULT_NEEDS_FILE_SCHEMA,
        ALIAS_NEEDS_FILE_SCHEMA,
        /** The detail is a field in the files that is claimed twice. */
        AMBIGUOUS_ALIAS,
        /** Aliases make engines validate the files' schema, and this field's default fails. */
        ALIAS_MEETS_INVALID_DEFAULT,
        OTHER_CASE,
        OTHER_NAME,
        OTHER_SIZE,
        OTHER_TYPE,
        OTHER_VALUES,
        OTHER_SCALE,
        MISSING_SYMBOLS
    }

    /** Describes the field, the reason and the remedy, when the new schema is the reader. */
    String backward(String earlier) {
        String fails = ", so files written with " + earlier + " cannot be read. ";
        String differs = ", so values written with " + earlier + " would not read the same. ";
        return subject()
                + switch (kind) {
                    case NO_DEFAULT -> " is new and has no default" + fails + "Give it a default.";
                    case UNUSABLE_DEFAULT ->
                        " is new, and Hive and Spark cannot use its default" + fails
                                + (detail.isEmpty()
                                        ? "Give it a default of its type; in a union, of the first type."
                                        : "Put \"" + detail + "\" first in its union.");
                    case DEFAULT_NEEDS_FILE_SCHEMA ->
                        " is new, and Hive and Spark cannot fill in a decimal, char, varchar, record or union" + fails
                                + "Make it a union with \"null\" first, with the default null.";
                    case ALIAS_NEEDS_FILE_SCHEMA ->
                        " was \"" + detail + "\", and Hive and Spark follow no alias to a decimal, char, varchar,"
                                + " record or union" + fails + "Keep the name.";
                    case AMBIGUOUS_ALIAS ->
                        " and another field both stand for \"" + detail + "\"" + differs + "Remove the alias.";
                    case ALIAS_MEETS_INVALID_DEFAULT ->
                        " had a default that Hive and Spark reject once a schema has any alias" + fails
                                + "Remove the aliases, and keep the old names.";
                    case OTHER_CASE ->
                        " was \"" + detail + "\", and Avro tells them apart" + differs + "Keep the name"
                                + (ValueTypes.needsFileSchema(reader)
                                        ? "."
                                        : ", or add \"aliases\": [\"" + detail + "\"].");
                    case OTHER_NAME ->
                        " changes its type's name from " + writer.getFullName() + " to " + reader.getFullName()
                                + (reader.getType() == Schema.Type.RECORD
                                        ? ", so files written with " + earlier + " are not known to be of it. "
                                        : fails)
                                + "Keep the name, or list the old one under \"aliases\".";
                    case OTHER_SIZE ->
                        " changes its size from " + writer.getFixedSize() + " to " + reader.getFixedSize() + fails
                                + "Keep the size.";
                    case OTHER_TYPE, OTHER_VALUES ->
                        change(writer, reader) + (kind == MismatchKind.OTHER_TYPE ? fails : differs)
                                + "Keep or widen the type, or add a new field.";
                    case OTHER_SCALE ->
                        change(writer, reader) + differs
                                + "Keep the scale, since Trino would move the decimal point, or add a new field.";
                    case MISSING_SYMBOLS -> " loses the symbols " + detail + differs + "Keep them.";
                };
    }

    /** Describes the field, the reason and the remedy, when the earlier schema is the reader. */
    String forward(String earlier) {
        String effect = ", so a reader of " + earlier + " cannot read new files. ";
        return subject()
                + switch (kind) {
                    case NO_DEFAULT -> " is removed and had no default" + effect + "Keep it.";
                    case UNUSABLE_DEFAULT, DEFAULT_NEEDS_FILE_SCHEMA ->
                        " is removed and had a default that Hive and Spark cannot use" + effect + "Keep it.";
                    case ALIAS_NEEDS_FILE_SCHEMA, AMBIGUOUS_ALIAS, OTHER_CASE ->
                        " is confused with the new \"" + detail + "\"" + effect + "Keep the names.";
                    case ALIAS_MEETS_INVALID_DEFAULT ->
                        " has a default that is not of its first type" + effect + "Correct the default.";
                    case OTHER_NAME ->
                        " changes its type's name from " + reader.getFullName() + " to " + writer.getFullName() + effect
                                + "Keep the name.";
                    case OTHER_SIZE ->
                        " changes its size from " + reader.getFixedSize() + " to " + writer.getFixedSize() + effect
                                + "Keep the size.";
                    case OTHER_TYPE, OTHER_VALUES, OTHER_SCALE ->
                        change(reader, writer) + effect + "Keep the type, and add a new field.";
                    case MISSING_SYMBOLS -> " gains the symbols " + detail + effect + "Give the enum a default first.";
                };
    }

    private String subject() {
        return field.isEmpty() ? "The record" : "Field \"" + field + "\"";
    }

    private static String change(Schema was, Schema is) {
        return " changes from " + ValueTypes.nameOf(was) + " to " + ValueTypes.nameOf(is);
    }
}
