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

    /** The later filters, and then the metastore. */
    interface Next {
        /** Never throws: a failure is a {@link Reply.Lost}. A streamed reply must be returned, or held. */
        Reply send(Call call);

        /** Closes the resource once the reply has been sent on, or has failed. */
        void closeAfterReply(Closeable resource);
    }

    /** Asked for every call, so it must be quick. A call that no filter wants is streamed, unread. */
    boolean wants(HiveMethod method);

    /** Sends the call on, or answers it. Throwing closes the client's connection. */
    Reply onCall(Call call, Next next) throws IOException;
}
