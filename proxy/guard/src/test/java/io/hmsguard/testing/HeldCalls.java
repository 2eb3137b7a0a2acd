package io.hmsguard.testing;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Calls that a {@link ScriptedMetastore} has received and not yet run. */
public final class HeldCalls implements ScriptedMetastore.Script, AutoCloseable {
    private final AtomicInteger arrived = new AtomicInteger();
    private final Semaphore passes = new Semaphore(0, true);

    @Override
    public Object answer(ScriptedCall call) throws Exception {
        arrived.incrementAndGet();
        passes.acquire();
        return call.proceed();
    }

    public int arrivals() {
        return arrived.get();
    }

    public void awaitArrivals(int count) {
        eventually(() -> assertThat(arrived).hasValue(count));
    }

    public void letOnePass() {
        passes.release();
    }

    /** Lets them all pass, now and later. */
    @Override
    public void close() {
        passes.release(1_000_000);
    }
}
