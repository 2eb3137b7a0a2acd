package io.hmsguard.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.hmsguard.config.Protection;
import io.hmsguard.wire.FramedPipe;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslException;
import org.apache.hadoop.security.SaslPropertiesResolver;
import org.jspecify.annotations.Nullable;

/**
 * The messages in which Thrift carries a SASL negotiation: a status, a length and a payload. The mechanisms are the JDK's.
 * Thrift's own transports for this drop the cause of a failure, and hold each later message whole.
 */
final class SaslHandshake {
    static final String KERBEROS = "GSSAPI";
    static final String TOKEN = "DIGEST-MD5";
    static final String PASSWORD = "PLAIN";
    static final String TOKEN_REALM = "default";

    static final byte START = 1;
    static final byte OK = 2;
    static final byte BAD = 3;
    static final byte COMPLETE = 5;

    /** A Kerberos ticket with a thousand groups in it takes 48 KB. */
    private static final int MAX_PAYLOAD_BYTES = 128 * 1024;

    /** The JDK copies a message several times to unwrap it, and large arrays leave part of the heap unusable. */
    private static final int HEAP_TO_DECRYPT = 9;

    private static final int HEAP_TO_VERIFY = 4;

    @SuppressWarnings("ArrayRecordComponent") // read, never compared
    record SaslMessage(byte status, byte[] payload) {}

    /** Wraps or unwraps one frame. */
    interface Transform {
        byte[] apply(byte[] bytes, int offset, int length) throws IOException;
    }

    /** The peer has ended the negotiation. The exception's message comes from the peer. */
    static final class PeerGaveUp extends SaslException {
        PeerGaveUp(String why) {
            super(Ascii.truncate(why, 300, "..."));
        }
    }

    private final Pipe pipe;

    SaslHandshake(Pipe pipe) {
        this.pipe = pipe;
    }

    /** Uses the site's protection if no level is set. Under TLS it only authenticates then, as Hive does. */
    static Map<String, String> properties(List<Protection> levels, boolean tls, HadoopSite site) {
        if (levels.isEmpty() && tls) {
            return properties(List.of(Protection.AUTHENTICATION), tls, site);
        } else if (levels.isEmpty()) {
            return SaslPropertiesResolver.getInstance(site.configuration()).getDefaultProperties();
        }
        return Map.of(
                Sasl.SERVER_AUTH,
                "true",
                Sasl.QOP,
                levels.stream()
                        .map(level -> switch (level) {
                            case AUTHENTICATION -> "auth";
                            case INTEGRITY -> "auth-int";
                            case PRIVACY -> "auth-conf";
                        })
                        .collect(Collectors.joining(",")));
    }

    static ByteBuffer encode(byte status, byte @Nullable [] payload) {
        return Value.join(
                ByteBuffer.wrap(new byte[] {status}),
                Value.binary(payload == null ? ByteBuffer.allocate(0) : ByteBuffer.wrap(payload))
                        .bytes());
    }

    void send(byte status, byte @Nullable [] payload) throws IOException {
        pipe.write(encode(status, payload));
    }

    SaslMessage receive() throws IOException {
        ByteBuffer head = read(1 + Integer.BYTES);
        byte status = head.get(0);
        int length = head.getInt(1);
        if (status < START || status > COMPLETE || length < 0 || length > MAX_PAYLOAD_BYTES) {
            throw new SaslException("the peer does not speak SASL, or its message is larger than 128 KB");
        }
        byte[] payload = read(length).array();
        if (status != START && status != OK && status != COMPLETE) {
            throw new PeerGaveUp(new String(payload, UTF_8));
        }
        return new SaslMessage(status, payload);
    }

    private ByteBuffer read(int length) throws IOException {
        // The buffer grows only with the bytes that arrive, because the peer is not authenticated yet.
        byte[] bytes = Channels.newInputStream(pipe).readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("the peer closed the connection in the middle of SASL");
        }
        return ByteBuffer.wrap(bytes);
    }

    /** Returns the layer that carries messages with the negotiated quality of protection. */
    Pipe layer(Object quality, Transform wrap, Transform unwrap, long maxSealedBytes) {
        return quality.equals("auth")
                ? new FramedPipe(pipe)
                : new FramedPipe(
                        pipe,
                        new FramedPipe.Seal() {
                            @Override
                            public int heapToOpen() {
                                return quality.equals("auth-conf") ? HEAP_TO_DECRYPT : HEAP_TO_VERIFY;
                            }

                            @Override
                            public byte[] wrap(byte[] plain) throws IOException {
                                return wrap.apply(plain, 0, plain.length);
                            }

                            @Override
                            public byte[] unwrap(byte[] sealed) throws IOException {
                                byte[] plain = unwrap.apply(sealed, 0, sealed.length);
                                if (plain.length == 0) {
                                    // DIGEST-MD5 silently drops a frame with a wrong signature, which would leave a
                                    // hole in the message.
                                    throw new WireException(
                                            WireException.FaultKind.MALFORMED, "its signature is wrong");
                                }
                                return plain;
                            }
                        },
                        maxSealedBytes);
    }
}
