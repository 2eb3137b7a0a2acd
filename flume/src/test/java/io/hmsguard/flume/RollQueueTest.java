package io.hmsguard.flume;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RollQueueTest {
    private final List<String> received = new ArrayList<>();
    private final List<String> log = new ArrayList<>();

    @Test
    void aBatchIsKeptUntilTheGuardTakesIt() throws Exception {
        AtomicInteger failures = new AtomicInteger(2);
        RollQueue queue = new RollQueue(
                paths -> {
                    if (failures.getAndDecrement() > 0) {
                        throw new IOException("Connection refused");
                    }
                    received.addAll(paths);
                },
                log::add);
        queue.add("a");
        queue.add("b");

        queue.sendNextBatch();

        assertThat(received).containsExactly("a", "b");
        assertThat(log).hasSize(2).first().asString().contains("WARNING", "Connection refused");
    }

    @Test
    void aFullQueueDropsItsOldestAndSaysSo() throws Exception {
        RollQueue queue = new RollQueue(received::addAll, log::add);
        for (int i = 0; i < RollQueue.CAPACITY + 3; i++) {
            queue.add("file" + i);
        }

        queue.sendNextBatch();

        assertThat(received).startsWith("file3");
        assertThat(log).singleElement().asString().contains("3 did not fit");
    }
}
