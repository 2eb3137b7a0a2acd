package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.primitives.Bytes;
import io.hmsguard.wire.FramedPipe;
import io.hmsguard.wire.Pipe;
import java.io.IOException;
import java.util.Arrays;
import javax.security.sasl.SaslException;

/**
 * A name and a password, as SASL's PLAIN mechanism sends them. Only the metastore judges them, so a client's bytes go on
 * as they came.
 */
public final class PasswordLogin implements AutoCloseable {
    private static final int MAX_NAME_BYTES = 256;

    private final String user;
    private final byte[] message;

    private PasswordLogin(String user, byte[] message) {
        this.user = user;
        this.message = message;
    }

    static PasswordLogin of(String user, String password) {
        return new PasswordLogin(user, ("\0" + user + "\0" + password).getBytes(UTF_8));
    }

    /** The message is "name to act as, name, password", parted by zeros. The metastore ignores the first, and so does this. */
    static PasswordLogin read(byte[] message) throws SaslAcceptor.Denied {
        int start = Bytes.indexOf(message, (byte) 0) + 1;
        int end = start + Bytes.asList(message).subList(start, message.length).indexOf((byte) 0);
        if (end <= start
                || end != Bytes.lastIndexOf(message, (byte) 0)
                || end - start > MAX_NAME_BYTES
                || !Utf8.isWellFormed(message, start, end - start)) {
            throw new SaslAcceptor.Denied(
                    "a password login needs a user name of 1 to 256 bytes of UTF-8, and a password");
        }
        return new PasswordLogin(new String(message, start, end - start, UTF_8), message);
    }

    public String user() {
        return user;
    }

    /**
     * Logs in to a metastore, and returns the layer that carries the calls.
     *
     * @throws SaslInitiator.Rejected if the metastore refuses the login
     */
    public Pipe sendTo(Pipe metastore) throws IOException {
        SaslHandshake handshake = new SaslHandshake(metastore);
        try {
            handshake.send(SaslHandshake.START, SaslHandshake.PASSWORD.getBytes(UTF_8));
            handshake.send(SaslHandshake.COMPLETE, message);
            if (handshake.receive().status() != SaslHandshake.COMPLETE) {
                throw new SaslException("it did not complete the login");
            }
            return new FramedPipe(metastore);
        } catch (SaslHandshake.PeerGaveUp e) {
            throw new SaslInitiator.Rejected(
                    "the metastore refused the password of " + user + " (" + e.getMessage() + ")");
        } catch (IOException e) {
            throw new IOException(
                    "the metastore gave no verdict on the password of " + user + " (" + e.getMessage()
                            + "). Check that it takes passwords and reaches LDAP, and the guard's metastore.tls",
                    e);
        }
    }

    /** Wipes the password. */
    @Override
    public void close() {
        Arrays.fill(message, (byte) 0);
    }
}
