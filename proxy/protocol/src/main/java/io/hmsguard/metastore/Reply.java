package io.hmsguard.metastore;

import com.google.common.base.Throwables;
import com.google.common.io.ByteSource;
import io.hmsguard.wire.BufferPool;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.MessageBuffer;
import io.hmsguard.wire.Sink;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;

/** The answer to a call. A filter learns its outcome before the client gets any of its bytes. */
public sealed interface Reply {
    Outcome outcome();

    /** Sends the reply to the client. Only a reply that is in memory can be sent more than once. */
    void writeTo(Sink client) throws IOException;

    /** Lets the editor change the whole reply before it is sent. A reply that is too large to hold is sent unchanged. */
    default Reply whenWhole(UnaryOperator<Message> editor) {
        return this;
    }

    /** A whole reply in memory, which can be kept, and given to other callers. */
    record Held(Message message) implements Reply {
        @Override
        public Outcome outcome() {
            return Outcome.of(message);
        }

        @Override
        public void writeTo(Sink client) throws IOException {
            client.write(message.bytes());
        }

        @Override
        public Reply whenWhole(UnaryOperator<Message> editor) {
            return new Held(editor.apply(message));
        }

        /** Returns this reply with the sequence number of another call of the same method. */
        public Held to(Header call) {
            return new Held(Message.of(call.withType(message.header().type()), message.body()));
        }
    }

    /** The guard's own error. The call has not reached the metastore. */
    record Refused(Message error) implements Reply {
        /**
         * Encodes a {@code MetaException} in that field. Field 0 gives the one Thrift error that clients do not retry
         * or fall back from.
         */
        public static Message encode(Header call, int field, String text) {
            // Hive's and Spark's clients reconnect and retry when a message names certain exception classes.
            String safe = text.replace("Exception", "exception");
            return field == 0
                    ? Message.applicationError(call, TApplicationException.UNSUPPORTED_CLIENT_TYPE, safe)
                    : Message.of(
                            call.withType(TMessageType.REPLY),
                            Struct.EMPTY.with(
                                    field,
                                    Struct.EMPTY.with(1, Value.string(safe)).toValue()));
        }

        @Override
        public Outcome outcome() {
            return Outcome.of(error);
        }

        @Override
        public void writeTo(Sink client) throws IOException {
            client.write(error.bytes());
        }
    }

    /** No reply came, so a write may or may not have happened. The client must see a lost connection. */
    record Lost(Throwable cause) implements Reply {
        @Override
        public Outcome outcome() {
            return Outcome.UNKNOWN;
        }

        @Override
        public void writeTo(Sink client) throws IOException {
            Throwables.throwIfUnchecked(cause);
            throw (IOException) cause;
        }
    }

    /** A reply that has begun to arrive. Its body is read only as it is sent on, so it may have any size. */
    record Streamed(Header header, Outcome outcome, Source source) implements Reply {
        /** This bound only protects the stack. Real replies are nested about ten deep. */
        public static final int MAX_NESTING = 512;

        private static final int MAX_HELD_BYTES = 8 << 20;

        private static final BufferPool BUFFERS = new BufferPool();

        /** Sends a reply that the guard has stored or put together. Filters can treat it like the metastore's own. */
        public static Streamed replay(Header header, Outcome outcome, ByteSource body) {
            ByteSource message =
                    ByteSource.concat(ByteSource.wrap(header.encode().array()), body);
            return new Streamed(header, outcome, (client, copier) -> {
                try (InputStream bytes = message.openStream();
                        WireReader reader =
                                new WireReader(Channels.newChannel(bytes), BUFFERS, Long.MAX_VALUE, MAX_NESTING)) {
                    reader.readHeader();
                    copier.copy(reader, client);
                    reader.finishMessage();
                }
            });
        }

        /** Sends the reply that another call of the same method got. */
        public static Streamed replay(Header call, Message reply) {
            return replay(
                    call.withType(reply.header().type()),
                    Outcome.of(reply),
                    Value.source(reply.body().toValue().bytes()));
        }

        /** Sends the whole message. A message that comes from the metastore passes through the copier. */
        public interface Source {
            void send(Sink client, Copier copier) throws IOException;
        }

        /** Reads a body to its end, and writes the client's message. */
        public interface Copier {
            void copy(WireReader body, Sink client) throws IOException;
        }

        /** Reads a body to its end. */
        public interface Walker {
            void walk(WireReader body) throws IOException;
        }

        @Override
        public void writeTo(Sink client) throws IOException {
            source.send(client, unchanged(WireReader::skipStruct));
        }

        /**
         * Lets the walker read the body as it passes, and finish before the client has the last byte. Only one filter
         * may watch.
         */
        public Streamed watch(Walker walker) {
            return rewrite(header, unchanged(walker));
        }

        /** Sends the client what the copier writes, which must begin with the given header. */
        public Streamed rewrite(Header written, Copier copier) {
            return new Streamed(written, outcome, (client, replaced) -> source.send(client, copier));
        }

        /** Hands the keeper a copy once the reply has passed, unless it is larger than that or memory is short. */
        public Streamed keep(long maxBytes, Consumer<Message> keeper) {
            return new Streamed(header, outcome, (client, copier) -> {
                try (MessageBuffer copy = new MessageBuffer(maxBytes)) {
                    boolean[] whole = {true};
                    source.send(client, (body, out) -> {
                        body.tee(bytes -> whole[0] = whole[0] && copy.tryWrite(bytes));
                        copier.copy(body, out);
                    });
                    if (whole[0]) {
                        keeper.accept(new Message(header, Value.join(copy.written())));
                    }
                }
            });
        }

        /** Reads the reply into memory now. The reply must be small, because a large one fails the connection. */
        public Held hold() throws IOException {
            try (MessageBuffer buffer = new MessageBuffer(MAX_HELD_BYTES)) {
                writeTo(buffer);
                return new Held(buffer.toMessage(header));
            }
        }

        @Override
        public Reply whenWhole(UnaryOperator<Message> editor) {
            return new Streamed(header, outcome, (client, copier) -> {
                try (MessageBuffer buffer = new MessageBuffer(MAX_HELD_BYTES)) {
                    boolean[] tooLarge = {false};
                    source.send(
                            bytes -> {
                                if (!tooLarge[0] && !buffer.tryWrite(bytes)) {
                                    tooLarge[0] = true;
                                    client.write(buffer.written());
                                }
                                if (tooLarge[0]) {
                                    client.write(bytes);
                                }
                            },
                            copier);
                    if (!tooLarge[0]) {
                        client.write(editor.apply(buffer.toMessage(header)).bytes());
                    }
                }
            });
        }

        private static Copier unchanged(Walker walker) {
            return (body, client) -> {
                body.copyMessageTo(client);
                walker.walk(body);
            };
        }
    }
}
