package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/** The metastore answered a call with an error. The connection is still good. */
public final class MetastoreError extends IOException {
    private static final int MAX_KIB = 4096;
    private static final int MAX_DECLARED_ERRORS = 8;

    private static final Pattern TROUBLE = Pattern.compile(
            "DataStoreException|SQL\\w*Exception|Timeout when executing method|Connection is not available|Exception thrown when executing query");

    private final transient Message reply;

    private MetastoreError(Message reply, String text) {
        super(text);
        this.reply = reply;
    }

    /** Reads a reply that is not a success. */
    public static MetastoreError read(Header header, WireReader body) throws IOException {
        Message reply = new MessageBuffer(new Semaphore(MAX_KIB)).read(header, body);
        Struct fields = reply.body();
        String text = fields.string(1)
                .or(() -> IntStream.rangeClosed(1, MAX_DECLARED_ERRORS)
                        .mapToObj(id -> fields.struct(id).string(1))
                        .flatMap(Optional::stream)
                        .findFirst())
                .orElse("no message");
        return new MetastoreError(reply, text);
    }

    public Message reply() {
        return reply;
    }

    /** Whether the method declares this error: the metastore understood the call and objects to it. */
    public boolean isDeclared() {
        return reply.header().type() == TMessageType.REPLY;
    }

    /** Whether the call itself is at fault. Hive also reports the failures of its database as declared errors. */
    public boolean blamesTheCall() {
        return isDeclared() && !TROUBLE.matcher(String.valueOf(getMessage())).find();
    }

    public boolean isUnknownMethod() {
        return !isDeclared() && reply.body().number(2, TType.I32).orElse(0) == TApplicationException.UNKNOWN_METHOD;
    }
}
