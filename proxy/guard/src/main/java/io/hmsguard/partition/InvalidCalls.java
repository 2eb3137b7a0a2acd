package io.hmsguard.partition;

import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Finds the error with which the metastore itself would end a large listing. The client must get that error, and not a
 * refusal or a paced reply: on "unknown method", for one, it falls back to an older method.
 */
final class InvalidCalls {
    /** Gives the field of each method's partial spec. The method's maximum is in the next field. */
    private static final Map<String, Integer> SPEC_FIELDS = Map.of(
            "get_partitions_ps", 3,
            "get_partitions_ps_with_auth", 3,
            "get_partition_names_ps", 3,
            "get_partitions_ps_with_auth_req", 4,
            "get_partition_names_ps_req", 4);

    /** No table's name can hold a hyphen. */
    private static final String NO_TABLE = "hms-guard-probe";

    private boolean metastoreIsHive4;

    Optional<Reply> errorFor(ListingCall listing, PartitionCounter counter) throws IOException {
        ProbeRunner probes = counter.probes();
        List<String> keys = counter.keys();
        String method = listing.method().name();
        try {
            // A vendor's Hive 3 has some of Hive 4's methods, so the method itself is tried, on a table that cannot
            // exist.
            if (listing.method().since() == 4 && !isHive4(listing.selection().table(), probes)) {
                Struct harmless = listing.fields()
                        .with(
                                Objects.requireNonNull(listing.method().table())
                                        .fields()
                                        .table(),
                                Value.string(NO_TABLE));
                Optional<MetastoreError> error = attempt(listing, harmless, probes);
                if (error.filter(MetastoreError::isUnknownMethod).isPresent()) {
                    return error.map(unknown -> new Reply.Held(unknown.reply()).to(listing.header()));
                }
            }
            Integer spec = SPEC_FIELDS.get(method);
            if (spec != null && listing.selector() instanceof Selector.All) {
                // Versions differ on a blank spec with no values, or with more values than there are keys.
                int values = listing.fields().list(spec).map(Elements::size).orElse(0);
                if (values == 0 || (!keys.isEmpty() && values > keys.size())) {
                    return attempt(listing, listing.fields().with(spec + 1, Value.i16(1)), probes)
                            .map(error -> new Reply.Held(error.reply()).to(listing.header()));
                }
            }
        } catch (SizeUnknownException cannotAsk) {
            // The listing is treated as valid, because the metastore could not be asked.
        }
        return Optional.empty();
    }

    private boolean isHive4(TableRef table, ProbeRunner probes) throws IOException, SizeUnknownException {
        metastoreIsHive4 = metastoreIsHive4 || probes.run(metastore -> metastore.isHive4OrLater(table));
        return metastoreIsHive4;
    }

    private static Optional<MetastoreError> attempt(ListingCall listing, Struct fields, ProbeRunner probes)
            throws IOException, SizeUnknownException {
        return probes.run(metastore -> {
            try {
                metastore.run(
                        listing.method().name(),
                        listing.method().takesRequest() ? MetastoreClient.asOnlyArgument(fields) : fields);
                return Optional.empty();
            } catch (MetastoreError error) {
                return Optional.of(error);
            }
        });
    }
}
