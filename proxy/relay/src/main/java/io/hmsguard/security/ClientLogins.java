package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.hmsguard.wire.FramedPipe;
import io.hmsguard.wire.Pipe;
import java.io.IOException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The ways in which clients may log in. The guard judges tickets and tokens, and the metastore judges passwords. */
public record ClientLogins(@Nullable SaslAcceptor kerberos, boolean passwords) {
    /** Asks the metastore. */
    public interface PasswordCheck {
        /** Returns only if the metastore has taken the login, which then belongs to the check. */
        void verify(PasswordLogin login) throws IOException;
    }

    public SaslAcceptor.Accepted accept(Pipe client, long maxSealedBytes, PasswordCheck check) throws IOException {
        SaslHandshake handshake = new SaslHandshake(client);
        try {
            String mechanism = new String(handshake.receive().payload(), UTF_8);
            if (passwords && mechanism.equals(SaslHandshake.PASSWORD)) {
                PasswordLogin login = PasswordLogin.read(handshake.receive().payload());
                check.verify(login);
                handshake.send(SaslHandshake.COMPLETE, null);
                return new SaslAcceptor.Accepted(
                        new Identity(login.user(), Identity.Proof.PASSWORD), new FramedPipe(client));
            } else if (kerberos == null) {
                throw new SaslAcceptor.Denied("the guard takes passwords, not " + Ascii.truncate(mechanism, 20, "...")
                        + ". Set hive.metastore.client.auth.mode=PLAIN");
            }
            return kerberos.accept(handshake, mechanism, maxSealedBytes);
        } catch (SaslException e) {
            throw kerberos == null ? new SaslAcceptor.Denied(String.valueOf(e.getMessage())) : kerberos.denial(e);
        }
    }
}
