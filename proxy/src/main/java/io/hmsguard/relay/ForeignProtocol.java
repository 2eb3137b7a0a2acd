package io.hmsguard.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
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

/** What a client may speak instead of unframed binary Thrift, and how to say no in each. */
enum ForeignProtocol {
    SASL("SASL", "hive.metastore.sasl.enabled=false"),
    TLS("TLS", "hive.metastore.use.SSL=false"),
    HTTP("HTTP", "hive.metastore.client.transport.mode=binary (the dashboard is on the admin port)"),
    COMPACT("Thrift's compact protocol", "hive.metastore.thrift.compact.protocol.enabled=false"),
    FRAMED("Thrift's framed transport", "hive.metastore.thrift.framed.transport.enabled=false");

    private static final byte BINARY_MARK = (byte) 0x80;
    private static final byte COMPACT_MARK = (byte) 0x82;
    private static final byte SASL_START = 1;
    private static final byte SASL_BAD = 3;
    private static final byte TLS_HANDSHAKE = 0x16;
    private static final int FRAME_HEADER_BYTES = 4;

    private final String title;
    private final String remedy;

    ForeignProtocol(String title, String remedy) {
        this.title = title;
        this.remedy = remedy;
    }

    /** Looks at a connection's first bytes. Empty for binary Thrift, and for noise, which then fails as Thrift. */
    static Optional<ForeignProtocol> detect(WireReader reader) throws IOException {
        byte first = reader.peek(0);
        if (first == BINARY_MARK) {
            return Optional.empty();
        } else if (first == COMPACT_MARK) {
            return Optional.of(COMPACT);
        } else if (first == TLS_HANDSHAKE) {
            return Optional.of(TLS);
        } else if (first >= 'A' && first <= 'Z') {
            return Optional.of(HTTP);
        } else if (first == SASL_START) {
            return Optional.of(SASL);
        }
        boolean framed = first == 0
                && (reader.peek(FRAME_HEADER_BYTES) == BINARY_MARK || reader.peek(FRAME_HEADER_BYTES) == COMPACT_MARK);
        return framed ? Optional.of(FRAMED) : Optional.empty();
    }

    String explanation() {
        return "the client speaks " + title + ", and this port takes only plain, unframed binary Thrift. Set " + remedy;
    }

    ByteBuffer refusal(byte[] opening) {
        String text = "hms-guard: " + explanation();
        return switch (this) {
            case SASL ->
                Value.join(
                        ByteBuffer.wrap(new byte[] {SASL_BAD}),
                        Value.string(text).bytes());
            // A fatal handshake_failure alert. TLS has no place for a text.
            case TLS -> ByteBuffer.wrap(new byte[] {0x15, 0x03, 0x03, 0x00, 0x02, 0x02, 0x28});
            case HTTP ->
                UTF_8.encode("HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n"
                        + "Content-Length: " + (text.length() + 1) + "\r\n\r\n" + text + "\n");
            case COMPACT -> thriftError(opening, 0, text);
            // A frame is a length and then the bytes, just as a string is.
            case FRAMED ->
                Value.binary(thriftError(opening, FRAME_HEADER_BYTES, text)).bytes();
        };
    }

    private static ByteBuffer thriftError(byte[] opening, int start, String text) {
        TProtocolFactory protocols = opening[start] == COMPACT_MARK
                ? new TCompactProtocol.Factory(opening.length)
                : new TBinaryProtocol.Factory(true, true, opening.length, opening.length);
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
