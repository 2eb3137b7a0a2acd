package io.hmsguard.security;

import java.io.IOException;
import java.util.List;

/** Where delegation tokens and their keys are kept, in Hadoop's serialised forms. A token's password is never stored. */
public interface TokenStore {
    /** A token as it is now, and the number of the change that made it so. */
    @SuppressWarnings("ArrayRecordComponent") // read, never compared
    record StoredToken(byte[] identifier, long renewBy, boolean cancelled, long change) {}

    /** Returns whether other guards write to the store too. */
    boolean isShared();

    List<byte[]> keys() throws IOException;

    /** Stores the key, and removes the tokens that had expired by that time. */
    void addKey(int id, byte[] key, long nowMillis) throws IOException;

    void removeKey(int id) throws IOException;

    /** Returns later changes in order, or all tokens if the store was restored from a backup older than that change. */
    List<StoredToken> changedAfter(long change) throws IOException;

    boolean holds(byte[] identifier) throws IOException;

    /** Stores the token together with the key that signed it. */
    void add(byte[] identifier, long renewBy, int keyId, byte[] key) throws IOException;

    /** Returns false if the token has been cancelled or removed. */
    boolean renew(byte[] identifier, long renewBy) throws IOException;

    void cancel(byte[] identifier) throws IOException;
}
