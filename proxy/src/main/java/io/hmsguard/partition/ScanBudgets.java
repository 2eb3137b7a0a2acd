package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.google.common.base.Ticker;
import com.google.common.primitives.Ints;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.ObjLongConsumer;

/** All callers' ledgers, in bounded memory. When that is full the least used is forgotten, which can only let calls pass. */
final class ScanBudgets {
    static final long MAX_BYTES = Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 8);
    /** The most names that could be held, at 16 bytes each in a table that is half full. */
    static final long MOST_NAMES = MAX_BYTES / 32;

    private static final int BYTES_PER_ACCOUNT = 1024;

    /** Whose ledger. Trino connects anew for each call, so one is shared by all connections unless it names one. */
    record Account(Caller caller, TableName table, String rule, OptionalLong connection) {
        Account(Caller caller, TableName table, String rule) {
            this(caller, table, rule, OptionalLong.empty());
        }

        Account on(long oneConnection) {
            return new Account(caller, table, rule, OptionalLong.of(oneConnection));
        }
    }

    private final Ticker ticker;
    private final Cache<Account, Ledger> ledgers;

    ScanBudgets(Ticker ticker, long maxBytes) {
        this.ticker = ticker;
        this.ledgers = Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .weigher((Account account, Ledger ledger) -> Ints.saturatedCast(BYTES_PER_ACCOUNT + ledger.bytes()))
                .expireAfter(Expiry.writing(
                        (Account account, Ledger ledger) -> ledger.window().multipliedBy(2)))
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    /** Runs the action, which is given the time, with the ledger to itself. It must not block. */
    <T> T read(Account account, BiFunction<Ledger, Long, T> action) {
        List<T> result = new ArrayList<>(1);
        update(account, (ledger, now) -> result.add(action.apply(ledger, now)));
        return result.get(0);
    }

    void update(Account account, ObjLongConsumer<Ledger> action) {
        ledgers.asMap().compute(account, (key, held) -> {
            Ledger ledger = Objects.requireNonNullElseGet(held, Ledger::new);
            action.accept(ledger, ticker.read());
            return ledger;
        });
    }

    long bytes() {
        ledgers.cleanUp();
        return ledgers.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    }
}
