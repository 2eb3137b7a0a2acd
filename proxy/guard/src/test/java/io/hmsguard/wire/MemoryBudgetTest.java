package io.hmsguard.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    @Test
    void cachesAndMessagesTogetherStayWithinTheBudget() {
        MemoryBudget budget = new MemoryBudget(1000);
        List<MemoryBudget.CacheShare> caches = List.of(budget.addCache(2, 400), budget.addCache(3, Long.MAX_VALUE));
        long[] cached = new long[2];
        long messages = 0;
        Random random = new Random(1);
        for (int step = 0; step < 2000; step++) {
            int size = random.nextInt(600);
            int user = random.nextInt(4);
            if (user < 2) {
                cached[user] = Math.min(size, caches.get(user).limitWhenHolding(cached[user]));
                caches.get(user).limitWhenHolding(cached[user]);
            } else if (user == 2) {
                messages += budget.tryTake(size) ? size : 0;
            } else {
                budget.release(messages / 2);
                messages -= messages / 2;
            }
            assertThat(cached[0]).isLessThanOrEqualTo(400);
            assertThat(cached[1]).isLessThanOrEqualTo(333);
            assertThat(budget.free()).isNotNegative().isEqualTo(1000 - messages - cached[0] - cached[1]);
        }
    }

    @Test
    void aCacheThatGrewIntoRoomThatAMessageTookMustShrink() {
        MemoryBudget budget = new MemoryBudget(1000);
        MemoryBudget.CacheShare cache = budget.addCache(2, Long.MAX_VALUE);
        assertThat(cache.limitWhenHolding(0)).isEqualTo(500);
        assertThat(budget.tryTake(900)).isTrue();

        assertThat(cache.limitWhenHolding(500)).isEqualTo(100);
        assertThat(budget.tryTake(1)).isFalse();
    }

    @Test
    void aHeldMessageCountsSixTimesUntilItIsClosed() {
        MemoryBudget budget = new MemoryBudget(600_000);
        try (MessageBuffer first = new MessageBuffer(budget, Long.MAX_VALUE);
                MessageBuffer second = new MessageBuffer(budget, Long.MAX_VALUE)) {
            assertThat(first.tryWrite(ByteBuffer.allocate(BufferPool.SMALL_BYTES + 100_000)))
                    .isTrue();
            assertThat(second.tryWrite(ByteBuffer.allocate(BufferPool.SMALL_BYTES + 1)))
                    .isFalse();
        }
        assertThat(budget.free()).isEqualTo(600_000);
    }
}
