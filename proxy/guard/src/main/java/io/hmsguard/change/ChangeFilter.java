package io.hmsguard.change;

import com.google.common.base.Ascii;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.metastore.WriteCall;
import io.hmsguard.metastore.WriteOperation;
import io.hmsguard.metastore.WriteTarget;
import io.hmsguard.metastore.WriteTargets;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Records each DDL call with its outcome. It runs first, so that it sees what later filters refuse. */
record ChangeFilter(ChangeRecorder recorder, InstantSource clock, Connection connection) implements CallFilter {
    private static final int SHOWN_PARTITIONS = 3;
    private static final int MAX_ERROR_LENGTH = 1500;

    /** One such call can remove many partitions and run for minutes, so it is on record from its start. */
    private static final Set<String> LONG_PARTITION_WRITES = Set.of("drop_partitions_req", "exchange_partitions");

    /** The metastore's errors can quote a location. */
    private static final Pattern CREDENTIALS_IN_A_URL = Pattern.compile("://[^/@\\s:]*:[^@\\s]*@");

    @Override
    public boolean wants(HiveMethod method) {
        return WriteTargets.isDdl(method);
    }

    @Override
    public Reply onCall(Call call, Next next) {
        OptionalInt series = seriesOf(call);
        Change begun = begin(call);
        if (series.isEmpty()) {
            recorder.begun(begun);
        }
        Reply reply = next.send(call);
        if (reply instanceof Reply.Refused refused) {
            recorder.ended(begun.ended(Change.ChangeOutcome.DENIED, errorIn(refused.error())), series);
        } else if (reply.outcome() == Outcome.SUCCESS) {
            recorder.ended(begun.ended(Change.ChangeOutcome.PASSED, ""), series);
        } else if (reply.outcome() == Outcome.UNKNOWN) {
            recorder.ended(
                    begun.ended(Change.ChangeOutcome.UNKNOWN, "The connection to the metastore was lost."), series);
        } else {
            // The error's text is known only as it passes to the client.
            StringBuilder error = new StringBuilder();
            next.closeAfterReply(
                    () -> recorder.ended(begun.ended(Change.ChangeOutcome.FAILED, error.toString()), series));
            return reply.whenWhole(message -> {
                error.append(errorIn(message));
                return message;
            });
        }
        return reply;
    }

    /** Writes of data come too often for a row each. A commit that changes an Iceberg table's columns starts a new row. */
    private static OptionalInt seriesOf(Call call) {
        if (call instanceof WriteCall write && isIcebergCommit(write)) {
            return OptionalInt.of(write.storedTable().columns().hashCode());
        }
        String method = call.method().name();
        return method.contains("partition") && !LONG_PARTITION_WRITES.contains(method)
                ? OptionalInt.of(0)
                : OptionalInt.empty();
    }

    private static boolean isIcebergCommit(WriteCall write) {
        return write.operation() == WriteOperation.ALTER_TABLE
                && !write.renamesTable()
                && write.storedTable().parameter("previous_metadata_location").isPresent();
    }

    private Change begin(Call call) {
        List<WriteTarget> targets = WriteTargets.of(call);
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        return new Change(
                recorder.newId(),
                now,
                now,
                connection.caller(),
                call.method().name(),
                targets.get(0).label(),
                call instanceof WriteCall && targets.size() > 1 ? targets.get(1).label() : "",
                detailOf(call),
                Change.ChangeOutcome.UNKNOWN,
                "",
                1,
                call instanceof WriteCall write ? write.namedPartitionCount() : 0);
    }

    /** It holds no location or parameter, since those can have passwords in them. */
    private static String detailOf(Call call) {
        if (!(call instanceof WriteCall write)) {
            return objectName(call).orElse("");
        }
        Struct request = call.arguments().struct(1);
        boolean inRequest = call.method().name().endsWith("_req");
        return switch (write.operation()) {
            case DROP_TABLE -> (inRequest ? request.isTrue(4) : call.arguments().isTrue(3)) ? "deleteData" : "";
            case DROP_DATABASE ->
                (inRequest ? request.isTrue(5) : call.arguments().isTrue(3)) ? "cascade" : "";
            case ALTER_TABLE -> isIcebergCommit(write) ? "Iceberg commit" : write.cascades() ? "cascade" : "";
            default ->
                write.firstPartitions(SHOWN_PARTITIONS).stream()
                                .map(values -> String.join("/", values))
                                .collect(Collectors.joining(", "))
                        + (write.namedPartitionCount() > SHOWN_PARTITIONS ? ", ..." : "");
        };
    }

    private static Optional<String> objectName(Call call) {
        Struct arguments = call.arguments();
        return switch (call.method().name()) {
            case "create_function", "create_role", "create_catalog", "alter_catalog", "drop_catalog" ->
                arguments
                        .struct(1)
                        .string(1)
                        .or(() -> arguments.struct(1).struct(1).string(1));
            case "alter_function", "drop_function" -> arguments.string(2);
            case "drop_role", "grant_role", "revoke_role" -> arguments.string(1);
            case "grant_revoke_role" -> arguments.struct(1).string(2);
            default -> Optional.empty();
        };
    }

    private static String errorIn(Message reply) {
        String text = CREDENTIALS_IN_A_URL
                .matcher(String.valueOf(MetastoreError.of(reply).getMessage()))
                .replaceAll("://...@");
        return Ascii.truncate(text, MAX_ERROR_LENGTH, "...");
    }
}
