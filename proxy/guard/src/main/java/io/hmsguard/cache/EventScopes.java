package io.hmsguard.cache;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.hmsguard.metastore.TableName;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Tells what an event of the notification log has changed. Whatever it does not understand has changed everything. */
final class EventScopes {
    private static final JsonFactory JSON = new JsonFactory();
    private static final List<CacheScope> EVERYTHING = List.of(CacheScope.EVERYTHING);

    /** These change nothing that is cached. Transactional tables never are. */
    private static final Pattern HARMLESS = Pattern.compile(
            "(OPEN|COMMIT|ABORT)_TXN|ALLOC_WRITE_ID.*|(BATCH_)?ACID_WRITE.*|COMMIT_COMPACTION.*|(CREATE|DROP)_FUNCTION|ADD_(PRIMARY|FOREIGN)KEY|ADD_\\w+CONSTRAINT|DROP_CONSTRAINT");

    private static final Pattern OF_PARTITIONS =
            Pattern.compile("(ADD|DROP|ALTER)_PARTITIONS?|(UPDATE|DELETE)_PART(ITION)?_COL(UMN)?_STAT.*");
    private static final Pattern OF_A_TABLE =
            Pattern.compile("(CREATE|DROP)_TABLE|INSERT|RELOAD|(UPDATE|DELETE)_(TABLE|TBL)_COL(UMN)?_STAT.*");
    private static final Pattern OF_A_DATABASE = Pattern.compile("(CREATE|ALTER|DROP)_DATABASE");

    private EventScopes() {}

    /** Takes a {@code NotificationEvent}. */
    static List<CacheScope> of(Struct event) {
        String type = event.string(3).orElse("");
        TableName name = new TableName(
                TableName.DEFAULT_CATALOG,
                event.string(4).orElse(""),
                event.string(5).orElse(""));
        if (HARMLESS.matcher(type).matches()) {
            return List.of();
        } else if (!name.database().isEmpty() && OF_A_DATABASE.matcher(type).matches()) {
            return CacheScope.ofDatabase(name);
        } else if (name.database().isEmpty() || name.table().isEmpty()) {
            return EVERYTHING;
        } else if (OF_PARTITIONS.matcher(type).matches()) {
            return List.of(CacheScope.of(CacheScope.CachedPart.PARTITIONS, name));
        } else if (type.equals("ALTER_TABLE")) {
            return nameBefore(event)
                    .map(before -> Stream.concat(CacheScope.ofTable(before).stream(), CacheScope.ofTable(name).stream())
                            .toList())
                    .orElse(EVERYTHING);
        }
        return OF_A_TABLE.matcher(type).matches() ? CacheScope.ofTable(name) : EVERYTHING;
    }

    /** The event itself has only the new name of a renamed table. Its message has the old one. */
    private static Optional<TableName> nameBefore(Struct event) {
        Map<String, String> fields = new HashMap<>();
        try (InputStream message = messageOf(event);
                JsonParser json = JSON.createParser(message)) {
            json.nextToken();
            for (String field = json.nextFieldName();
                    field != null && fields.size() < 2;
                    field = json.nextFieldName()) {
                if (json.nextToken() == JsonToken.VALUE_STRING && (field.equals("db") || field.equals("table"))) {
                    fields.put(field, json.getText());
                }
                json.skipChildren();
            }
        } catch (IOException unreadable) {
            return Optional.empty();
        }
        return Optional.ofNullable(fields.get("db"))
                .flatMap(database -> Optional.ofNullable(fields.get("table"))
                        .map(table -> new TableName(TableName.DEFAULT_CATALOG, database, table)));
    }

    private static InputStream messageOf(Struct event) throws IOException {
        InputStream text =
                Value.source(event.binary(6).orElse(ByteBuffer.allocate(0))).openStream();
        return event.string(7).orElse("").startsWith("gzip")
                ? new GZIPInputStream(Base64.getDecoder().wrap(text))
                : text;
    }
}
