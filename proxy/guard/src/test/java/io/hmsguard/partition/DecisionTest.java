package io.hmsguard.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.incident.Cause;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.ListingUnit;
import io.hmsguard.partition.PartitionLimits.Fallback;
import io.hmsguard.partition.PartitionLimits.OverLimit;
import io.hmsguard.policy.Mode;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row is a rule with limits of 100 partitions and 1,000 names, a listing, and what the rule does with it. */
class DecisionTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # mode, over-limit, fallback, unit, at least, at most, basis, action, cause
            ENFORCE, REJECT, REJECT,  PARTITIONS, 100,  100,  COUNTED,      SERVED,
            ENFORCE, REJECT, REJECT,  PARTITIONS, 101,  101,  COUNTED,      REFUSED,      OVER_LIMIT
            ENFORCE, REJECT, REJECT,  PARTITIONS, 50,   150,  COUNTED,      UNKNOWN,
            ENFORCE, REJECT, REJECT,  PARTITIONS, 101,  101,  ADDED_UP,     REFUSED,      OVER_BUDGET
            ENFORCE, REJECT, REJECT,  STATISTICS, 101,  101,  COUNTED,      REFUSED,      OVER_LIMIT
            ENFORCE, REJECT, REJECT,  NAMES,      1000, 1000, COUNTED,      SERVED,
            ENFORCE, REJECT, REJECT,  NAMES,      1001, 1001, COUNTED,      REFUSED,      OVER_LIMIT
            ENFORCE, REJECT, REJECT,  PARTITIONS, 0,    9999, PROBE_FAILED, REFUSED,      PROBE_FAILED
            ENFORCE, REJECT, FORWARD, PARTITIONS, 0,    9999, PROBE_FAILED, SERVED,       PROBE_FAILED
            ENFORCE, REJECT, REJECT,  PARTITIONS, 0,    9999, UNCOUNTABLE,  REFUSED,      UNCOUNTABLE
            ENFORCE, REJECT, FORWARD, PARTITIONS, 0,    9999, UNCOUNTABLE,  SERVED,       UNCOUNTABLE
            ENFORCE, REJECT, REJECT,  PARTITIONS, 0,    9999, INVALID_CALL, SERVED,
            OBSERVE, REJECT, REJECT,  PARTITIONS, 101,  101,  COUNTED,      WOULD_REFUSE, OVER_LIMIT
            OBSERVE, REJECT, REJECT,  PARTITIONS, 0,    9999, PROBE_FAILED, WOULD_REFUSE, PROBE_FAILED
            OBSERVE, PACE,   REJECT,  PARTITIONS, 101,  101,  COUNTED,      SERVED,       OVER_LIMIT
            ENFORCE, PACE,   REJECT,  PARTITIONS, 100,  100,  COUNTED,      SERVED,
            ENFORCE, PACE,   REJECT,  PARTITIONS, 101,  101,  COUNTED,      PACED,        OVER_LIMIT
            ENFORCE, PACE,   REJECT,  PARTITIONS, 0,    9999, PROBE_FAILED, PACED,        PROBE_FAILED
            ENFORCE, PACE,   REJECT,  PARTITIONS, 0,    9999, UNCOUNTABLE,  SERVED,       UNCOUNTABLE
            ENFORCE, PACE,   REJECT,  NAMES,      1001, 1001, COUNTED,      SERVED,       OVER_LIMIT
            """)
    void decides(
            Mode mode,
            OverLimit overLimit,
            Fallback fallback,
            ListingUnit unit,
            long atLeast,
            long atMost,
            Decision.Basis basis,
            Decision.Action action,
            Cause cause) {
        PartitionLimits limits = new PartitionLimits(
                "rule",
                mode,
                100,
                1000,
                Duration.ofMinutes(1),
                overLimit,
                Duration.ofSeconds(5),
                fallback,
                fallback,
                "");

        assertThat(Decision.of(limits, unit, new Count(atLeast, atMost), basis))
                .isEqualTo(new Decision(action, cause, limits));
    }
}
