package io.hmsguard.relay;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** One feature's part in one client connection. Only that connection's thread calls it. */
public interface CallFilter {
    /** Makes a feature's filters for each new connection. */
    interface Factory {
        List<CallFilter> open(Connection connection);
    }

    /** A filter that sees every call, and has none decoded for its own sake. */
    interface ForEveryCall extends CallFilter {
        @Override
        default boolean wants(HiveMethod method) {
            return false;
        }

        @Override
        default boolean wantsEveryCall() {
            return true;
        }
    }

    /** The later filters, and then the metastore. */
    interface Next {
        /** Returns a failure as a {@link Reply.Lost}, and never throws. The caller must return or hold a streamed reply. */
        Reply send(Call call);

        /** Closes the resource once the reply has been read to its end, or has failed. */
        void closeAfterReply(Closeable resource);
    }

    /** This runs for every call, so it must be quick. A call that no filter wants is passed on without being decoded. */
    boolean wants(HiveMethod method);

    /** Returns whether the filter also sees the calls that it does not want. The arguments of a huge one look empty. */
    default boolean wantsEveryCall() {
        return false;
    }

    /** Sends the call on, or answers it. Throwing closes the client's connection. */
    Reply onCall(Call call, Next next) throws IOException;

    /** Runs when the connection has closed. */
    default void close() {}
}
