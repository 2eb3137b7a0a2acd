package io.hmsguard.testing;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Tap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.thrift.TException;

/** A slow metastore: it holds each call of one method until let go. */
public final class Gate implements Tap.Fault, AutoCloseable {
    private final String method;
    private final AtomicInteger arrived = new AtomicInteger();
    private final Semaphore passes = new Semaphore(0, true);

    public Gate(Tap tap, String method) {
        this.method = method;
        tap.inject(this);
    }

    @Override
    public byte[] answer(Tap.Seen call, MessageStream metastore) throws TException, InterruptedException {
        if (call.method().equals(method)) {
            arrived.incrementAndGet();
            passes.acquire();
        }
        return metastore.call(call.request());
    }

    public void awaitArrivals(int count) {
        eventually(() -> assertThat(arrived).hasValue(count));
    }

    public void letOnePass() {
        passes.release();
    }

    public void letAllPass() {
        passes.release(1_000_000);
    }

    @Override
    public void close() {
        letAllPass();
    }
}
