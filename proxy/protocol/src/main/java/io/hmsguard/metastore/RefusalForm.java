package io.hmsguard.metastore;

import io.hmsguard.wire.Header;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.protocol.TMessageType;

/** How a method is refused so that its clients show the text, and do not take the refusal for an empty result. */
public sealed interface RefusalForm {
    Message encode(Header call, String text);

    default Message refuse(Header call, String text) {
        // Hive's and Spark's clients reconnect and retry when a message names certain exception classes.
        return encode(call, text.replace("Exception", "exception"));
    }

    /** The method's own {@code MetaException}. The neighbouring field is "no such object", so the id matters. */
    record MetaException(int field) implements RefusalForm {
        @Override
        public Message encode(Header call, String text) {
            Value error = Struct.EMPTY.with(1, Value.string(text)).toValue();
            return Message.of(call.withType(TMessageType.REPLY), Struct.EMPTY.with(field, error));
        }
    }

    /** The one kind of Thrift error that clients neither retry nor answer with a fallback. */
    record UnsupportedClient() implements RefusalForm {
        @Override
        public Message encode(Header call, String text) {
            return Message.applicationError(call, TApplicationException.UNSUPPORTED_CLIENT_TYPE, text);
        }
    }
}
