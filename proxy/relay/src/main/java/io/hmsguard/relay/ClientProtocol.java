package io.hmsguard.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.security.SaslAcceptor;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolFactory;
import org.apache.thrift.transport.TMemoryBuffer;
import org.apache.thrift.transport.TMemoryInputTransport;

/** The protocols that a client may open with, and how to send an error in each. */
enum ClientProtocol {
    BINARY("plain, unframed binary Thrift", ""),
    SASL("SASL", "hive.metastore.sasl.enabled"),
    TLS("TLS", "hive.metastore.use.SSL"),
    HTTP("HTTP", ""),
    COMPACT("Thrift's compact protocol", "hive.metastore.thrift.compact.protocol.enabled"),
    FRAMED("Thrift's framed transport", "hive.metastore.thrift.framed.transport.enabled");

    private static final byte BINARY_MARK = (byte) 0x80;
    private static final byte COMPACT_MARK = (byte) 0x82;
    private static final byte SASL_START = 1;
    private static final byte TLS_HANDSHAKE = 0x16;
    private static final int FRAME_HEADER_BYTES = 4;

    private final String title;
    private final String clientSwitch;

    ClientProtocol(String title, String clientSwitch) {
        this.title = title;
        this.clientSwitch = clientSwitch;
    }

    /** Tells the protocol from a connection's first bytes. Returns empty if they match none. */
    static Optional<ClientProtocol> detect(ClientSocket client) throws IOException {
        byte[] opening = client.peek(1);
        if (opening.length > 0 && opening[0] == 0) {
            opening = client.peek(FRAME_HEADER_BYTES + 1);
            return opening.length > FRAME_HEADER_BYTES ? afterLength(opening[FRAME_HEADER_BYTES]) : Optional.empty();
        }
        return Optional.ofNullable(
                opening.length == 0
                        ? null
                        : switch (opening[0]) {
                            case BINARY_MARK -> BINARY;
                            case COMPACT_MARK -> COMPACT;
                            case TLS_HANDSHAKE -> TLS;
                            case SASL_START -> SASL;
                            default -> opening[0] >= 'A' && opening[0] <= 'Z' ? HTTP : null;
                        });
    }

    /** A frame's length is followed by a message. Binary Thrift's old header is a length too, and then the method's name. */
    private static Optional<ClientProtocol> afterLength(byte next) {
        if (next == BINARY_MARK || next == COMPACT_MARK || next == 0) {
            return Optional.of(FRAMED);
        }
        return Character.isLetter(next) ? Optional.of(BINARY) : Optional.empty();
    }

    String explainTo(ClientProtocol expected, boolean onlyPasswords) {
        String remedy = this == HTTP
                ? "hive.metastore.client.transport.mode=binary (the dashboard is on the admin port)"
                : expected == BINARY || this == TLS || (this == SASL && expected != TLS)
                        ? clientSwitch + "=false"
                        : expected == SASL && onlyPasswords
                                ? "hive.metastore.client.auth.mode=PLAIN"
                                : expected.clientSwitch + "=true";
        return "the client speaks " + title + ", and this port takes only " + expected.title + ". Set " + remedy;
    }

    ByteBuffer refusal(byte[] opening, String text) {
        return switch (this) {
            case SASL -> SaslAcceptor.refusal(text);
            // TLS has no place for a text, so the client gets a fatal handshake_failure alert.
            case TLS -> ByteBuffer.wrap(new byte[] {0x15, 0x03, 0x03, 0x00, 0x02, 0x02, 0x28});
            case HTTP ->
                UTF_8.encode("HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n"
                        + "Content-Length: " + (text.length() + 1) + "\r\n\r\n" + text + "\n");
            case BINARY, COMPACT -> thriftError(opening, 0, text);
            // A frame is a length and then the bytes, just as a string is.
            case FRAMED ->
                Value.binary(thriftError(opening, FRAME_HEADER_BYTES, text)).bytes();
        };
    }

    private static ByteBuffer thriftError(byte[] opening, int start, String text) {
        TProtocolFactory protocols = opening[start] == COMPACT_MARK
                ? new TCompactProtocol.Factory(opening.length)
                : new TBinaryProtocol.Factory(false, true, opening.length, opening.length);
        TMessage call;
        try {
            call = protocols
                    .getProtocol(new TMemoryInputTransport(opening, start, opening.length - start))
                    .readMessageBegin();
        } catch (TException notAllHere) {
            call = new TMessage();
        }
        try {
            TMemoryBuffer bytes = new TMemoryBuffer(256);
            TProtocol out = protocols.getProtocol(bytes);
            out.writeMessageBegin(new TMessage(call.name, TMessageType.EXCEPTION, call.seqid));
            new TApplicationException(TApplicationException.INVALID_PROTOCOL, text).write(out);
            return ByteBuffer.wrap(bytes.getArray(), 0, bytes.length());
        } catch (TException e) {
            throw new IllegalStateException("writing to memory failed", e);
        }
    }
}
