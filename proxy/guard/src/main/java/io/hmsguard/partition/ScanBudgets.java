package io.hmsguard.partition;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.google.common.base.Ticker;
import com.google.common.primitives.Ints;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.TableName;
import io.hmsguard.wire.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.ObjLongConsumer;

/** Holds all callers' scan budgets in bounded memory. Evicting one can only let calls pass, and never refuses any. */
final class ScanBudgets {
    private static final int PARTS_OF_THE_BUDGET = 6;
    private static final long MAX_BYTES = 64L << 20;

    /** A name takes 16 bytes in a hash table that is half full. */
    private static final int BYTES_PER_NAME = 32;

    private static final int BYTES_PER_ACCOUNT = 1024;

    /** The key of a budget. Trino connects anew for each call, so connections share a budget unless the key names one. */
    record Account(Caller caller, TableName table, String rule, OptionalLong connection) {
        Account(Caller caller, TableName table, String rule) {
            this(caller, table, rule, OptionalLong.empty());
        }

        Account on(long oneConnection) {
            return new Account(caller, table, rule, OptionalLong.of(oneConnection));
        }
    }

    private final Ticker ticker;
    private final MemoryBudget.CacheShare share;
    private final Cache<Account, ScanBudget> budgets;

    ScanBudgets(Ticker ticker, MemoryBudget memory) {
        this.share = memory.addCache(PARTS_OF_THE_BUDGET, MAX_BYTES);
        this.ticker = ticker;
        this.budgets = Caffeine.newBuilder()
                .maximumWeight(share.ceiling())
                .weigher((Account account, ScanBudget budget) -> Ints.saturatedCast(BYTES_PER_ACCOUNT + budget.bytes()))
                .expireAfter(Expiry.writing(
                        (Account account, ScanBudget budget) -> budget.window().multipliedBy(2)))
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
    }

    /** Runs the action with the current time while it holds the budget's lock, so the action must not block. */
    <T> T read(Account account, BiFunction<ScanBudget, Long, T> action) {
        List<T> result = new ArrayList<>(1);
        update(account, (budget, now) -> result.add(action.apply(budget, now)));
        return result.get(0);
    }

    void update(Account account, ObjLongConsumer<ScanBudget> action) {
        var eviction = budgets.policy().eviction().orElseThrow();
        eviction.setMaximum(share.limitWhenHolding(eviction.weightedSize().orElseThrow()));
        budgets.asMap().compute(account, (key, held) -> {
            ScanBudget budget = Objects.requireNonNullElseGet(held, ScanBudget::new);
            action.accept(budget, ticker.read());
            return budget;
        });
    }

    long mostNames() {
        return share.ceiling() / BYTES_PER_NAME;
    }

    long bytes() {
        budgets.cleanUp();
        long held = budgets.policy().eviction().orElseThrow().weightedSize().orElseThrow();
        share.limitWhenHolding(held);
        return held;
    }
}
