package io.hmsguard.incident;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Reads, writes and prunes the columns that the incident, traffic and totals tables share. */
final class IncidentColumns {
    /** Clients may ask for a name of any length, but PostgreSQL's indexes take only short ones. No real name is cut. */
    private static final int MAX_NAME_LENGTH = 400;

    private IncidentColumns() {}

    static String nameOf(TableName table) {
        return Ascii.truncate(table.toString(), MAX_NAME_LENGTH, "...");
    }

    static PreparedBatch bind(PreparedBatch batch, TableName table, Caller caller, Count size) {
        return batch.bind("table", nameOf(table))
                .bind("user", caller.user())
                .bind("address", caller.addressText())
                .bind("atLeast", size.atLeast())
                .bind("atMost", size.atMost());
    }

    static TableName table(ResultSet row) throws SQLException {
        return TableName.fromText(row.getString("table_name"));
    }

    static Caller caller(ResultSet row) throws SQLException {
        // The IPv6 scope is removed, because its network interface may no longer exist.
        String address = row.getString("address").replaceFirst("%.*", "");
        return new Caller(row.getString("user_name"), InetAddresses.forString(address));
    }

    static Count size(ResultSet row) throws SQLException {
        return new Count(row.getLong("at_least"), row.getLong("at_most"));
    }

    /** Deletes expired rows, and the oldest rows beyond the maximum. Rows with the same time are deleted together. */
    static void prune(Handle handle, String table, String time, Instant oldest, int maxRows) {
        handle.execute("DELETE FROM " + table + " WHERE " + time + " < ?", oldest.toEpochMilli());
        handle.execute(
                "DELETE FROM %1$s WHERE %2$s <= (SELECT %2$s FROM %1$s ORDER BY %2$s DESC LIMIT 1 OFFSET ?)"
                        .formatted(table, time),
                maxRows);
    }
}
