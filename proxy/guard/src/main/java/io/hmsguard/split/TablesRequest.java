package io.hmsguard.split;

import static java.util.stream.Collectors.toMap;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A call that has the metastore load many of a database's tables, chosen by name, by a pattern, or by both. */
public record TablesRequest(Call call, TablesRequest.RequestForm form) {
    /** Each form has the fields of its catalog, database and pattern. */
    enum RequestForm {
        OBJECTS("get_table_objects_by_name", 0, 1, 0),
        WRAPPED_OBJECTS("get_table_objects_by_name_req", 4, 1, 8),
        CAPABILITIES("get_tables_ext", 1, 2, 3),
        /** Hive 4 loads every table that it names, for the filter hook, even if there is none. */
        NAMES("get_tables", 0, 1, 2);

        private final String method;
        private final int catalog;
        private final int database;
        private final int pattern;

        RequestForm(String method, int catalog, int database, int pattern) {
            this.method = method;
            this.catalog = catalog;
            this.database = database;
            this.pattern = pattern;
        }
    }

    private static final int TABLE_NAMES = 2;

    private static final Map<String, RequestForm> FORMS =
            Stream.of(RequestForm.values()).collect(toMap(form -> form.method, form -> form));

    public static boolean isMadeBy(HiveMethod method) {
        return FORMS.containsKey(method.name());
    }

    public static TablesRequest of(Call call) {
        return new TablesRequest(
                call, Objects.requireNonNull(FORMS.get(call.method().name())));
    }

    Struct fields() {
        return isWrapped() ? call.arguments().struct(1) : call.arguments();
    }

    private boolean isWrapped() {
        return form == RequestForm.WRAPPED_OBJECTS || form == RequestForm.CAPABILITIES;
    }

    /** Returns the database with its catalog, if the caller named one. */
    public String database() {
        String name = fields().string(form.database).orElse("");
        return text(form.catalog)
                .map(catalog -> TableRef.withCatalog(catalog, name))
                .orElse(name);
    }

    public Optional<Elements> names() {
        return returnsTables() ? fields().list(TABLE_NAMES) : Optional.empty();
    }

    /** Only a read of table objects needs names where it has no pattern. The others then mean all tables. */
    public Optional<String> pattern() {
        return text(form.pattern).or(() -> returnsTables() ? Optional.empty() : Optional.of("*"));
    }

    private Optional<String> text(int field) {
        return field == 0 ? Optional.empty() : fields().string(field);
    }

    private boolean returnsTables() {
        return form == RequestForm.OBJECTS || form == RequestForm.WRAPPED_OBJECTS;
    }

    /** Returns the arguments of the same call for these tables alone. */
    Struct argumentsFor(List<String> tables) {
        Struct fields = returnsTables()
                ? fields().with(TABLE_NAMES, Value.strings(tables))
                : fields().with(form.pattern, Value.string(String.join("|", tables)));
        return isWrapped() ? MetastoreClient.asOnlyArgument(fields) : fields;
    }

    ReplyShape replyShape() {
        return switch (form) {
            case OBJECTS, CAPABILITIES -> ReplyShape.LIST;
            case WRAPPED_OBJECTS -> ReplyShape.WRAPPED_LIST;
            case NAMES -> ReplyShape.NAMES;
        };
    }
}
