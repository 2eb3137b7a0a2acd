package io.hmsguard.relay;

import com.google.common.io.Closer;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** The filters that one call has yet to pass, and the metastore behind them. */
record FilterChain(List<CallFilter> filters, int position, ScheduledUpstream upstream, Closer resources)
        implements CallFilter.Next {
    @Override
    public Reply send(Call call) {
        try {
            for (int at = position; at < filters.size(); at++) {
                if (filters.get(at).wantsEveryCall() || filters.get(at).wants(call.method())) {
                    return filters.get(at).onCall(call, new FilterChain(filters, at + 1, upstream, resources));
                }
            }
            return upstream.forward(call);
        } catch (IOException | RuntimeException | Error failure) {
            return new Reply.Lost(failure);
        }
    }

    @Override
    public void closeAfterReply(Closeable resource) {
        resources.register(resource);
    }
}
