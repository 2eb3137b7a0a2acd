package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.thrift.protocol.TType;

/** The by-name call that returns, for any names, the same partition objects as a given listing. */
public record BatchRequest(String method, ReplyShape reply, Function<Value, Struct> arguments) {
    private static final int NAMES = 3;

    /**
     * The fields of a listing method that affect its batches.
     *
     * @param lastField a request with a later field comes from a newer client, and cannot be split safely
     * @param user the field that asks for privileges, or 0
     * @param projection the first of three fields that trim each partition, or 0
     */
    private record Splittable(int lastField, int user, int projection) {}

    private static final Map<String, Splittable> SPLITTABLE = Map.of(
            "get_partitions", new Splittable(3, 0, 0),
            "get_partitions_with_auth", new Splittable(5, 4, 0),
            "get_partitions_ps", new Splittable(4, 0, 0),
            "get_partitions_ps_with_auth", new Splittable(6, 5, 0),
            "get_partitions_by_names", new Splittable(3, 0, 0),
            "get_partitions_req", new Splittable(9, 0, 7),
            "get_partitions_ps_with_auth_req", new Splittable(13, 6, 10),
            "get_partitions_by_names_req", new Splittable(13, 0, 0));

    /** Returns empty if the batches might differ from the listing in any way. */
    public static Optional<BatchRequest> of(ListingCall listing, MetastoreClient metastore) throws IOException {
        Splittable form = SPLITTABLE.get(listing.method().name());
        Struct fields = listing.fields();
        if (form == null
                || !fields.hasOnly(
                        IntStream.rangeClosed(1, form.lastField).boxed().collect(Collectors.toSet()))) {
            return Optional.empty();
        }
        TableRef table = listing.selection().table();
        boolean wantsPrivileges = form.user != 0 && fields.string(form.user).isPresent();
        boolean bySpec = listing.selector() instanceof Selector.Spec;
        if (wantsPrivileges || bySpec) {
            Struct stored = metastore.table(table);
            // A listing by spec leaves some storage details out for a transactional table; one by name does not.
            if ((wantsPrivileges && isOn(stored, "PARTITION_LEVEL_PRIVILEGE"))
                    || (bySpec && isOn(stored, "transactional"))) {
                return Optional.empty();
            }
        }
        if (!listing.method().takesRequest()) {
            return Optional.of(new BatchRequest(
                    "get_partitions_by_names",
                    ReplyShape.LIST,
                    names -> table.asArguments().with(NAMES, names)));
        }
        if (form.projection != 0) {
            return Optional.of(byNamesRequest(withProjection(table.asArguments(), fields, form.projection)));
        }
        // File metadata comes with one dictionary for the whole reply, so such a reply cannot be split.
        return fields.isTrue(9) ? Optional.empty() : Optional.of(byNamesRequest(fields.without(NAMES)));
    }

    private static BatchRequest byNamesRequest(Struct request) {
        return new BatchRequest(
                "get_partitions_by_names_req",
                ReplyShape.WRAPPED_LIST,
                names -> MetastoreClient.asOnlyArgument(request.with(NAMES, names)));
    }

    /** Copies the options that skip columns, and include or exclude parameters, to fields 11 to 13 of the request. */
    private static Struct withProjection(Struct request, Struct listing, int first) {
        Struct projected = request;
        for (int i = 0; i < 3; i++) {
            Optional<Value> value = listing.field(first + i, i == 0 ? TType.BOOL : TType.STRING);
            projected = value.isPresent() ? projected.with(11 + i, value.get()) : projected;
        }
        return projected;
    }

    private static boolean isOn(Struct table, String parameter) {
        return table.mapValue(9, parameter).filter("true"::equalsIgnoreCase).isPresent();
    }
}
