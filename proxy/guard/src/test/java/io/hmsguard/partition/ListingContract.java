package io.hmsguard.partition;

import static io.hmsguard.sandbox.SampleTable.day;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.BIG;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Metastores.ELEVEN;
import static io.hmsguard.testing.Metastores.TEN;
import static io.hmsguard.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Sets;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.HiveMethods;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.HiveVersion;
import io.hmsguard.sandbox.PartitionTally;
import io.hmsguard.testing.HiveApi;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold for every listing method of a metastore version, under a limit of ten. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ListingContract {
    static final String LIMITS = "max-partitions: 10, max-names: 10";

    private final HiveVersion version;
    private final Set<String> methods;
    Rig rig;
    Client guarded;
    Client direct;

    ListingContract(HiveVersion version, String release) throws Exception {
        this.version = version;
        this.methods = new HiveApi(release).methods();
    }

    @BeforeAll
    void start() throws Exception {
        rig = new Rig(Metastores.of(version), LIMITS, "");
        guarded = rig.connect();
        direct = rig.direct();
    }

    @BeforeEach
    void forgetSizesAndBudgets() throws Exception {
        rig.setPartitions(LIMITS);
        rig.clock.advance(Duration.ofSeconds(61));
        rig.tap.forget();
    }

    @AfterAll
    void stop() throws Exception {
        rig.close();
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    private Stream<SampleCall> supported(List<SampleCall>... calls) {
        return Stream.of(calls)
                .flatMap(List::stream)
                .filter(call -> methods.contains(call.method()))
                .filter(call ->
                        version == HiveVersion.HIVE_4_0 || !call.method().equals("get_partitions_by_expr"));
    }

    Stream<SampleCall> overTheLimit() {
        return supported(
                SampleCall.wholeOf(ELEVEN),
                SampleCall.withMax("big", (short) 11),
                SampleCall.bySpec("eleven", List.of("desk000")),
                SampleCall.byFilter("big", "day <= \"" + day(2) + "\""),
                SampleCall.byExpression("big", 2));
    }

    Stream<SampleCall> atTheLimit() {
        return supported(SampleCall.wholeOf(TEN), SampleCall.tenOf(BIG));
    }

    Stream<SampleCall> pacedCalls() {
        return supported(SampleCall.wholeOf(BIG));
    }

    @Test
    void theSamplesCoverEveryListingMethod() {
        Set<String> wanted =
                Sets.filter(methods, name -> HiveMethods.named(name).role() instanceof HiveMethod.ListsPartitions);

        assertThat(SampleCall.wholeOf(TEN)).map(SampleCall::method).containsAll(wanted);
    }

    @ParameterizedTest
    @MethodSource("overTheLimit")
    void isRefusedBeforeTheMetastoreLoadsAnything(SampleCall sample) throws Exception {
        assertRefused(() -> sample.call().on(guarded.api())).contains("it reads more than 10 partition");

        assertThat(rig.tap.partitionsServed()).isZero();
        assertThat(guarded.api().get_all_databases())
                .as("the connection is still usable")
                .contains(DB);
    }

    @ParameterizedTest
    @MethodSource("atTheLimit")
    void returnsTheSameBytesAsADirectCall(SampleCall sample) throws Exception {
        byte[] expected = direct.replyTo(sample.call());

        assertThat(guarded.replyTo(sample.call())).isEqualTo(expected);
        assertIsWhole(sample, expected);
    }

    /** That the sample is a good call: two equal errors would prove little. */
    void assertIsWhole(SampleCall sample, byte[] reply) throws Exception {
        if (sample.method().matches("get_part(itions|_specs)(?!_statistics).*")) {
            assertThat(PartitionTally.in(reply)).isEqualTo(10);
        } else {
            sample.call().on(direct.api());
        }
    }

    @ParameterizedTest
    @MethodSource("pacedCalls")
    void pacedReturnsTheSameBytesAsADirectCall(SampleCall sample) throws Exception {
        rig.setPartitions(LIMITS + ", over-limit: pace");

        assertThat(guarded.replyTo(sample.call())).isEqualTo(direct.replyTo(sample.call()));
    }

    @Test
    void aMaximumOfZeroIsNoWayAroundTheLimit() throws Exception {
        for (SampleCall sample : supported(SampleCall.withMax("big", (short) 0)).toList()) {
            byte[] reply = guarded.replyTo(sample.call());

            assertThat(new String(reply, ISO_8859_1)).as(sample.toString()).doesNotContain("desk00");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"reject", "pace"})
    void aCallThatTheMetastoreWouldNotRunGetsItsError(String overLimit) throws Exception {
        rig.setPartitions(LIMITS + ", over-limit: " + overLimit);
        List<SampleCall> calls = new ArrayList<>(SampleCall.bySpec("big", List.of()));
        calls.addAll(SampleCall.bySpec("big", List.of("", "", "")));
        SampleCall.wholeOf(BIG).stream()
                .filter(call -> !methods.contains(call.method()))
                .forEach(calls::add);
        int errors = 0;
        for (SampleCall sample : calls) {
            if (catchThrowable(() -> sample.call().on(direct.api())) != null) {
                errors++;
                assertThat(guarded.replyTo(sample.call()))
                        .as(sample.toString())
                        .isEqualTo(direct.replyTo(sample.call()));
            }
        }
        assertThat(errors).isPositive();
    }

    @Test
    void theMetastoresOwnErrorsArriveUnchanged() throws Exception {
        List<SampleCall> faulty = supported(
                        SampleCall.withMax("missing", ALL),
                        SampleCall.bySpec("missing", List.of("")),
                        SampleCall.bySpec("big", List.of("one", "too", "many")),
                        SampleCall.byFilter("big", "no_such_key = \"x\""),
                        SampleCall.byFilter("big", "((("))
                .toList();
        for (SampleCall sample : faulty) {
            assertThat(guarded.replyTo(sample.call())).as(sample.toString()).isEqualTo(direct.replyTo(sample.call()));
        }
    }
}
