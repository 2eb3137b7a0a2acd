package io.hmsguard.security;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;

/** A token identifier of the metastore's own kind, because Hive's clients pick a token by its kind. */
final class TokenIdentifier extends AbstractDelegationTokenIdentifier {
    @Override
    public Text getKind() {
        return new Text("HIVE_DELEGATION_TOKEN");
    }

    static TokenIdentifier decode(byte[] bytes) throws IOException {
        TokenIdentifier identifier = new TokenIdentifier();
        identifier.readFields(new DataInputStream(new ByteArrayInputStream(bytes)));
        return identifier;
    }
}
