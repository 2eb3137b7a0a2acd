package io.hmsguard.partition;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.testing.CapturedLog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Before Hive 4, no call counts what an expression matches. */
@Tag("engines")
abstract class OlderListingContract extends ListingContract {
    OlderListingContract(HiveVersion version, String release) throws Exception {
        super(version, release);
    }

    private static Client.Call expressionOn(String table) {
        return SampleCall.byExpression(table, 2).get(0).call();
    }

    @Test
    void anExpressionIsForwardedAndLogged() throws Exception {
        try (CapturedLog log = new CapturedLog()) {
            assertThat(guarded.replyTo(expressionOn("big"))).isEqualTo(direct.replyTo(expressionOn("big")));

            assertThat(rig.upstreamMethods()).endsWith("get_partitions_by_expr");
            eventually(() -> assertThat(log.text()).contains("uncountable: get_partitions_by_expr of risk.big"));
        }
    }

    @Test
    void anExpressionCanBeRefusedButNotOnASmallTable() throws Exception {
        rig.setPartitions(LIMITS + ", uncountable: reject");

        assertRefused(() -> expressionOn("big").on(guarded.api())).contains("cannot count");
        assertThat(guarded.replyTo(expressionOn("ten"))).isEqualTo(direct.replyTo(expressionOn("ten")));
    }
}
