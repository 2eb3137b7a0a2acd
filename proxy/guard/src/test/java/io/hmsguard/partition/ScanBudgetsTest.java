package io.hmsguard.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import io.hmsguard.testing.ManualClock;
import io.hmsguard.wire.MemoryBudget;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScanBudgetsTest {
    private static final PartitionLimits LIMITS = PartitionLimits.BUILT_IN;
    private static final long MAX_BYTES = 1 << 20;

    private final ManualClock clock = new ManualClock();
    private final ScanBudgets budgets = new ScanBudgets(clock, new MemoryBudget(6 * MAX_BYTES));

    @Test
    void memoryIsBoundedAndIsFreedAfterTheWindow() {
        BatchOfNames names = new BatchOfNames(LongStream.range(0, 1000).toArray(), BigInteger.ONE, BigInteger.TWO);
        for (int user = 0; user < 1000; user++) {
            Caller caller = new Caller("user" + user, InetAddress.getLoopbackAddress());
            budgets.read(
                    new ScanBudgets.Account(caller, TableName.parse("risk.big"), "default"),
                    (budget, now) -> budget.enter(names, LIMITS, now));
        }
        assertThat(budgets.bytes()).isBetween(MAX_BYTES / 2, MAX_BYTES);

        clock.advance(LIMITS.window().multipliedBy(3));

        assertThat(budgets.bytes()).isZero();
    }
}
