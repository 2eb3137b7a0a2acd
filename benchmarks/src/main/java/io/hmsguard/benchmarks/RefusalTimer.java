package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.SampleTable;
import java.util.ArrayList;

/** Times refusals of an unfiltered listing, each round as a new user, of whom the guard remembers nothing. */
final class RefusalTimer {
    private static final int WARM_UP_ROUNDS = 10;
    private static final int ROUNDS = 21;

    final Samples first = new Samples();
    final Samples repeated = new Samples();

    private final int port;
    private final SampleTable table;
    private final String words;
    private final int repeats;

    /** The words are those that the refusal must hold. */
    RefusalTimer(int port, SampleTable table, String words, int repeats) {
        this.port = port;
        this.table = table;
        this.words = words;
        this.repeats = repeats;
    }

    static void interleave(RefusalTimer... timers) throws Exception {
        Report.progress("measuring");
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            for (RefusalTimer timer : timers) {
                timer.runRound(round);
            }
        }
    }

    private void runRound(int round) throws Exception {
        try (Client client = Client.connect(port)) {
            client.api().set_ugi("user" + round, new ArrayList<>());
            client.api().get_all_databases(); // the metastore sets a connection up on its first call
            Samples.Action refusal = () -> Warehouse.expectRefusal(client, table, words);
            (round < 0 ? new Samples() : first).time(refusal);
            for (int i = 0; i < repeats; i++) {
                (round < 0 ? new Samples() : repeated).time(refusal);
            }
        }
    }
}
