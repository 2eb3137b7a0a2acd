package io.hmsguard.metastore;

import io.hmsguard.wire.Struct;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@link HiveMethods}. A path is a chain of field ids, and leads through each element of a list on its way.
 *
 * @param since the first major version of Hive that has the method, counting from 2
 * @param errorField the field of the {@code MetaException} that carries a refusal; 0 if Thrift's own error does
 */
public record HiveMethod(
        String name, int since, int errorField, @Nullable TableLocator table, Role role) {
    /** What a method does, as far as the guard needs to know. */
    public sealed interface Role {}

    public enum PlainRole implements Role {
        READ,
        /** The method returns a table's columns, for which the metastore may open a schema file. */
        READ_COLUMNS,
        WRITE,
        /** The method sets the connection's user or settings, or starts its next statement. */
        SESSION,
        TOKEN,
        /** The metastore never answers the method, whatever message type the client gives it. */
        ONE_WAY
    }

    /** A listing of partitions. Its selector and maximum are read from the struct that names the table. */
    public record ListsPartitions(
            ListingUnit unit, Function<Struct, Selector> selector, ToLongFunction<Struct> max, ReplyShape reply)
            implements Role {}

    /** A read of tables. The path leads from the reply to each {@code Table}. */
    public record ReadsTables(List<Integer> path) implements Role {}

    /**
     * A write to tables or partitions.
     *
     * @param partitions reads those that the call gives by name or by values, from the struct that names the table
     * @param stored the path from the arguments to the tables or partitions that it stores; empty if there are none
     */
    public record Writes(WriteOperation operation, NamedPartitions partitions, List<Integer> stored) implements Role {}

    private static final Set<String> ENDS_OR_KEEPS_LOCKS = Set.of(
            "lock",
            "check_lock",
            "unlock",
            "heartbeat",
            "heartbeat_txn_range",
            "heartbeat_lock_materialization_rebuild",
            "commit_txn",
            "abort_txn",
            "abort_txns");

    /** Returns whether a delay could cost a lock, a transaction, a login or a health check. */
    public boolean neverWaits() {
        return role == PlainRole.SESSION
                || role == PlainRole.TOKEN
                || role == PlainRole.ONE_WAY
                || is("getStatus")
                || ENDS_OR_KEEPS_LOCKS.contains(name);
    }

    /** Returns whether the catalogue has this method. A client can make up any number of other names. */
    public boolean isKnown() {
        return since != Integer.MAX_VALUE;
    }

    public boolean is(String other) {
        return name.equals(other);
    }

    public boolean isWrite() {
        return role == PlainRole.WRITE || role instanceof Writes;
    }

    public boolean changesTables() {
        return role instanceof Writes writes && writes.operation.changesTables();
    }

    /** Returns whether the method names its table inside a struct argument. */
    public boolean takesRequest() {
        return table != null && !table.path().isEmpty();
    }
}
