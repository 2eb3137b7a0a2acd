package io.hmsguard.security;

import io.hmsguard.store.ChangeCounter;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The stored tokens and their keys, both in Hadoop's serialised forms. A token's password is never stored. */
final class TokenTable {
    private static final ChangeCounter CHANGES = new ChangeCounter("tokens");

    /** A token as it is now. */
    @SuppressWarnings("ArrayRecordComponent") // read, never compared
    record Row(byte[] identifier, long renewBy, boolean cancelled, long change) {}

    private TokenTable() {}

    static List<byte[]> keys(Handle handle) {
        return handle.select("SELECT secret FROM token_keys")
                .mapTo(byte[].class)
                .list();
    }

    static void saveKey(Handle handle, int id, byte[] key) {
        handle.execute(
                "INSERT INTO token_keys VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret",
                id,
                key);
    }

    static void removeKey(Handle handle, int id) {
        handle.execute("DELETE FROM token_keys WHERE id = ?", id);
    }

    /** In the order of their changes. */
    static List<Row> changedAfter(Handle handle, long change) {
        return handle.select("SELECT * FROM tokens WHERE change_number > ? ORDER BY change_number", change)
                .map((row, context) -> new Row(
                        row.getBytes("identifier"),
                        row.getLong("renew_by"),
                        row.getInt("cancelled") == 1,
                        row.getLong("change_number")))
                .list();
    }

    static long lastChange(Handle handle) {
        return CHANGES.read(handle);
    }

    static boolean holds(Handle handle, byte[] identifier) {
        return handle.select("SELECT 1 FROM tokens WHERE identifier = ?", (Object) identifier)
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    static void add(Handle handle, byte[] identifier, long renewBy) {
        handle.execute("INSERT INTO tokens VALUES (?, ?, ?, 0)", identifier, renewBy, CHANGES.advance(handle));
    }

    /** False if it has been cancelled or removed. */
    static boolean renew(Handle handle, byte[] identifier, long renewBy) {
        String sql = "UPDATE tokens SET renew_by = ?, change_number = ? WHERE identifier = ? AND cancelled = 0";
        return handle.execute(sql, renewBy, CHANGES.advance(handle), identifier) > 0;
    }

    static void cancel(Handle handle, byte[] identifier) {
        handle.execute(
                "UPDATE tokens SET cancelled = 1, change_number = ? WHERE identifier = ?",
                CHANGES.advance(handle),
                identifier);
    }

    static void removeExpired(Handle handle, long now) {
        handle.execute("DELETE FROM tokens WHERE renew_by < ?", now);
    }
}
