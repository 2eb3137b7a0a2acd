package io.hmsguard.partition;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoadPoolTest {
    private final AtomicLong capacity = new AtomicLong(100);
    private final LoadPool pool = new LoadPool(capacity::get);
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stop() {
        threads.shutdownNow();
    }

    private Future<LoadPool.Share> queue(long partitions) {
        int before = pool.waiting();
        Future<LoadPool.Share> share =
                threads.submit(() -> pool.await(partitions, () -> true).orElseThrow());
        eventually(() -> assertThat(pool.waiting()).isEqualTo(before + 1));
        return share;
    }

    @Test
    void aLaterCallThatWouldFitDoesNotOvertake() throws Exception {
        LoadPool.Share held = pool.take(1_000_000);
        pool.take(30);
        Future<LoadPool.Share> large = queue(50);
        assertThat(pool.tryTake(10)).isEmpty();
        Future<LoadPool.Share> small = queue(10);
        assertThat(pool.used()).isEqualTo(80);

        held.close();

        large.get();
        small.get();
        assertThat(pool.used()).isEqualTo(90);
    }

    @Test
    void waitersSeeAPoolThatThePolicyHasEnlarged() throws Exception {
        pool.take(50);
        pool.take(50);
        Future<LoadPool.Share> waiter = queue(50);

        capacity.set(150);

        waiter.get();
        assertThat(pool.used()).isEqualTo(150);
    }
}
