package io.hmsguard.store;

import io.hmsguard.security.TokenStore;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The delegation tokens in the state store. */
public record TokenTable(StateStore store) implements TokenStore {
    private static final ChangeCounter CHANGES = new ChangeCounter("tokens");

    @Override
    public boolean isShared() {
        return store.isShared();
    }

    @Override
    public List<byte[]> keys() throws StoreException {
        return store.read(handle -> handle.select("SELECT secret FROM token_keys")
                .mapTo(byte[].class)
                .list());
    }

    @Override
    public void addKey(int id, byte[] key, long nowMillis) throws StoreException {
        store.write(handle -> {
            saveKey(handle, id, key);
            handle.execute("DELETE FROM tokens WHERE renew_by < ?", nowMillis);
        });
    }

    private static void saveKey(Handle handle, int id, byte[] key) {
        handle.execute(
                "INSERT INTO token_keys VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret",
                id,
                key);
    }

    @Override
    public void removeKey(int id) throws StoreException {
        store.write(handle -> handle.execute("DELETE FROM token_keys WHERE id = ?", id));
    }

    @Override
    public List<StoredToken> changedAfter(long change) throws StoreException {
        return store.read(handle -> handle.select(
                        "SELECT * FROM tokens WHERE change_number > ? ORDER BY change_number",
                        CHANGES.read(handle) < change ? -1 : change)
                .map((row, context) -> new StoredToken(
                        row.getBytes("identifier"),
                        row.getLong("renew_by"),
                        row.getInt("cancelled") == 1,
                        row.getLong("change_number")))
                .list());
    }

    @Override
    public boolean holds(byte[] identifier) throws StoreException {
        return store.read(handle -> handle.select("SELECT 1 FROM tokens WHERE identifier = ?", (Object) identifier)
                .mapTo(int.class)
                .findOne()
                .isPresent());
    }

    @Override
    public void add(byte[] identifier, long renewBy, int keyId, byte[] key) throws StoreException {
        store.write(handle -> {
            saveKey(handle, keyId, key);
            handle.execute("INSERT INTO tokens VALUES (?, ?, ?, 0)", identifier, renewBy, CHANGES.advance(handle));
        });
    }

    @Override
    public boolean renew(byte[] identifier, long renewBy) throws StoreException {
        String sql = "UPDATE tokens SET renew_by = ?, change_number = ? WHERE identifier = ? AND cancelled = 0";
        return store.update(handle -> handle.execute(sql, renewBy, CHANGES.advance(handle), identifier) > 0);
    }

    @Override
    public void cancel(byte[] identifier) throws StoreException {
        store.write(handle -> handle.execute(
                "UPDATE tokens SET cancelled = 1, change_number = ? WHERE identifier = ?",
                CHANGES.advance(handle),
                identifier));
    }
}
