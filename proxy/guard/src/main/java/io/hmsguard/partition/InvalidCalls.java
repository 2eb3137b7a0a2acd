package io.hmsguard.partition;

import io.hmsguard.metastore.Listing;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the error with which the metastore itself would end a large listing. The client must get that error, and not a
 * refusal or a paced reply: on "unknown method", for one, it falls back to an older method.
 */
final class InvalidCalls {
    /** The listings with a request struct that Hive 2.3 and 3.1 have too. */
    private static final Set<String> OLD_REQUESTS =
            Set.of("get_partitions_by_expr", "get_partitions_statistics_req", "get_partition_values");

    /** Where each method has its partial spec. Its maximum is the next field. */
    private static final Map<String, Integer> SPEC_FIELDS = Map.of(
            "get_partitions_ps", 3,
            "get_partitions_ps_with_auth", 3,
            "get_partition_names_ps", 3,
            "get_partitions_ps_with_auth_req", 4,
            "get_partition_names_ps_req", 4);

    /** No table's name can hold a hyphen. */
    private static final String NO_TABLE = "hms-guard-probe";

    private boolean metastoreIsHive4;

    /** The keys are the table's, or empty if they are not known. */
    Optional<Message> errorFor(Listing listing, List<String> keys, ProbeRunner prober) throws IOException {
        String method = listing.method().name();
        try {
            // A vendor's Hive 3 has some of Hive 4's methods, so the method itself is tried, on a table that cannot
            // exist.
            if (listing.method().inRequest()
                    && !OLD_REQUESTS.contains(method)
                    && !isHive4(listing.selection().table(), prober)) {
                Struct harmless = listing.fields().with(listing.method().table().table(), Value.string(NO_TABLE));
                Optional<MetastoreError> error = attempt(listing, harmless, prober);
                if (error.filter(MetastoreError::isUnknownMethod).isPresent()) {
                    return error.map(unknown -> unknown.asReplyTo(listing.header()));
                }
            }
            Integer spec = SPEC_FIELDS.get(method);
            if (spec != null && listing.selector() instanceof Selector.All) {
                // Versions differ on a blank spec with no values, or with more values than there are keys.
                int values = listing.fields().list(spec).map(Elements::size).orElse(0);
                if (values == 0 || (!keys.isEmpty() && values > keys.size())) {
                    return attempt(listing, listing.fields().with(spec + 1, Value.i16(1)), prober)
                            .map(error -> error.asReplyTo(listing.header()));
                }
            }
        } catch (SizeUnknownException cannotAsk) {
            // The listing is judged as a valid one.
        }
        return Optional.empty();
    }

    /** A write is never tried, so the metastore's version must tell. */
    boolean lacksWrite(String method, TableRef table, ProbeRunner prober) throws IOException {
        try {
            return switch (method) {
                case "alter_table_req", "truncate_table_req" -> !isHive4(table, prober);
                case "truncate_table" -> !prober.run(MetastoreClient::isHive3OrLater);
                default -> false;
            };
        } catch (SizeUnknownException cannotAsk) {
            return false;
        }
    }

    private boolean isHive4(TableRef table, ProbeRunner prober) throws IOException, SizeUnknownException {
        metastoreIsHive4 = metastoreIsHive4 || prober.run(metastore -> metastore.isHive4OrLater(table));
        return metastoreIsHive4;
    }

    private static Optional<MetastoreError> attempt(Listing listing, Struct fields, ProbeRunner prober)
            throws IOException, SizeUnknownException {
        return prober.run(metastore -> {
            try {
                metastore.run(
                        listing.method().name(),
                        listing.method().inRequest() ? MetastoreClient.asOnlyArgument(fields) : fields);
                return Optional.empty();
            } catch (MetastoreError error) {
                return Optional.of(error);
            }
        });
    }
}
