package io.hmsguard.store;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.Databases;
import io.hmsguard.testing.OnPostgres;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;

@OnPostgres
class StateStoreOnPostgresIT extends StateStoreTest {
    @Test
    void guardsThatStartTogetherMigrateOnceAndLoseNoUpdate() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(4);
        Callable<Boolean> guard = () -> {
            try (StateStore own = StateStore.forGuard(settings)) {
                for (int i = 0; i < 25; i++) {
                    own.write(handle -> {
                        long before = COUNTER.read(handle);
                        handle.execute("DELETE FROM counters");
                        handle.execute("INSERT INTO counters VALUES ('test', ?)", before + 1);
                    });
                }
            }
            return true;
        };

        for (Future<Boolean> done :
                threads.invokeAll(Stream.generate(() -> guard).limit(4).toList())) {
            done.get();
        }
        threads.shutdown();

        assertThat(store.read(COUNTER::read)).isEqualTo(100);
    }

    @Test
    void oneGuardIsElectedAndOneWhoseTermIsOverWritesNoMore() throws Exception {
        try (StateStore rival = StateStore.forGuard(settings)) {
            LeaderLease first = store.elect().orElseThrow();
            first.write(COUNTER::advance);
            assertThat(rival.elect()).isEmpty();
            assertThat(first.lasts()).isTrue();

            cutOffTheElected();

            eventually(() -> assertThat(rival.elect()).isPresent());
            assertThatThrownBy(() -> first.write(COUNTER::advance)).isInstanceOf(StoreException.class);
            assertThat(first.lasts()).isFalse();
            assertThat(store.elect()).isEmpty();
            assertThatThrownBy(() -> first.write(COUNTER::advance)).isInstanceOf(StoreException.class);
            assertThat(store.read(COUNTER::read)).isOne();
        }
    }

    @Test
    void anElectionOnAConnectionThatBrokeMeanwhileIsNoOutage() throws Exception {
        assertThat(store.elect()).isPresent();
        cutOffTheElected();

        assertThat(store.elect()).isPresent();
        assertThat(store.read(COUNTER::read)).isZero();
    }

    private void cutOffTheElected() {
        try (Handle admin = Databases.open(settings)) {
            List<Boolean> ended = admin.select(
                            "SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE locktype = 'advisory' AND objid = hashtext(current_schema())::oid")
                    .mapTo(boolean.class)
                    .list();
            assertThat(ended).containsExactly(true);
        }
    }

    @Test
    void anErrorNamesTheDatabaseAndNotItsPassword() throws Exception {
        String address = "127.0.0.1:" + Loopback.freePort() + "/guard";
        try (StateStore away = StateStore.forGuard(Databases.settings(
                Path.of(""), "database: {url: 'jdbc:postgresql://" + address + "?password=a-secret'}"))) {
            assertThatThrownBy(away::check)
                    .hasMessageContainingAll("cannot use the database " + address, "refused")
                    .hasMessageNotContaining("a-secret");
        }
    }
}
