package io.hmsguard.relay;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UpstreamSchedulerTest {
    private final AtomicLong capacity = new AtomicLong(100);
    private final UpstreamScheduler scheduler = new UpstreamScheduler();
    private final UpstreamScheduler.Lane pool = scheduler.addLane(capacity::get);
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stop() {
        threads.shutdownNow();
    }

    private Future<UpstreamScheduler.Share> queue(long partitions) {
        int before = scheduler.waiting();
        Future<UpstreamScheduler.Share> share =
                threads.submit(() -> pool.await(partitions, () -> true).orElseThrow());
        eventually(() -> assertThat(scheduler.waiting()).isEqualTo(before + 1));
        return share;
    }

    @Test
    void aLaterCallThatWouldFitDoesNotOvertake() throws Exception {
        UpstreamScheduler.Share held = pool.take(1_000_000);
        pool.take(30);
        Future<UpstreamScheduler.Share> large = queue(50);
        assertThat(pool.tryTake(10)).isEmpty();
        Future<UpstreamScheduler.Share> small = queue(10);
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
        Future<UpstreamScheduler.Share> waiter = queue(50);

        capacity.set(150);

        waiter.get();
        assertThat(pool.used()).isEqualTo(150);
    }
}
