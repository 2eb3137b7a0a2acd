package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TType;

/** The metastore answered a call with an error. The connection is still good. */
public final class MetastoreError extends IOException {
    private static final int MAX_BYTES = 4 << 20;
    private static final int MAX_DECLARED_ERRORS = 8;

    /** In every call that the guard uses as a probe, this field is "no such object". */
    private static final int NO_SUCH_OBJECT = 2;

    /** Hive 2.3 to 4.1 and their authorisers use these texts to say that a call is wrong or not allowed. */
    private static final Pattern OBJECTION =
            Pattern.compile("^(MetaException\\(message:)?(Error parsing partition filter"
                    + "|Specified key <|Filtering is supported only on|Value should be on the RHS"
                    + "|Incorrect number of partition values|Invalid partition key & values|No privilege '|Permission denied: user"
                    + "|[\\w.]*(AccessControl|Authorization)Exception\\b)");

    /** Hive can wrap a failure of its database in "no such object". */
    private static final Pattern DATABASE_FAILURE = Pattern.compile(
            "(JDO|Nucleus|DataStore|SQL)\\w*Exception|Timeout when executing method|Connection is not available|Exception thrown when executing query");

    private final transient Message reply;

    private MetastoreError(Message reply, String text) {
        super(text);
        this.reply = reply;
    }

    /** Reads a reply that is not a success. */
    public static MetastoreError read(Header header, WireReader body) throws IOException {
        return of(MessageBuffer.readSmall(header, body, MAX_BYTES));
    }

    public static MetastoreError of(Message reply) {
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

    /** Returns whether the method declares this error, which shows that the metastore understood the call. */
    public boolean isDeclared() {
        return reply.header().type() == TMessageType.REPLY;
    }

    /** Returns whether the call is known to be at fault. Hive also reports its own failures as declared errors. */
    public boolean blamesTheCall() {
        String text = String.valueOf(getMessage());
        boolean notFound = reply.body().field(NO_SUCH_OBJECT, TType.STRUCT).isPresent();
        return isDeclared() && (notFound ? !DATABASE_FAILURE.matcher(text).find() : isObjection());
    }

    /** Returns whether the metastore rejected the call as wrong or not allowed, which it does before any change. */
    public boolean isObjection() {
        return OBJECTION.matcher(String.valueOf(getMessage())).find();
    }

    public boolean isUnknownMethod() {
        return !isDeclared() && reply.body().number(2, TType.I32).orElse(0) == TApplicationException.UNKNOWN_METHOD;
    }
}
