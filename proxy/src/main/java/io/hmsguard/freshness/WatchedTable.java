package io.hmsguard.freshness;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import com.google.common.collect.Streams;
import io.hmsguard.config.FreshnessPolicy;
import io.hmsguard.config.Location;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import io.hmsguard.warehouse.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A table under a freshness rule, and the jobs that watch its files. */
final class WatchedTable {
    /** How long a file may be on its way, from its last write until it is in place or is announced. */
    static final long GRACE_MILLIS = Duration.ofHours(1).toMillis();

    final TableName name;

    /** Files older than this were there before the guard watched, and are no rolls. */
    private final Instant since;

    final Findings findings;
    final Job poll;
    final Job sweep;
    final Job survey;
    final Job notices;
    final Job registration;

    /** Folders that the metastore has lately refused as partitions, and why. */
    final Cache<String, String> objections;

    volatile Definition definition;
    volatile FreshnessPolicy.Rule rule;

    /** When the last whole sweep began; 0 if none has ended. */
    volatile long sweptAt;

    /** The URL and fingerprint of the schema that Impala was last told of. */
    volatile String schema;

    WatchedTable(
            TableName name,
            Definition definition,
            FreshnessPolicy.Rule rule,
            WatchTable.Row stored,
            ThrottledLog log,
            Ticker ticker) {
        this.name = name;
        this.definition = definition;
        this.rule = rule;
        this.since = stored.since();
        this.sweptAt = stored.sweptAt();
        this.schema = stored.schema();
        this.findings = new Findings(name, log);
        this.objections = Caffeine.newBuilder()
                .expireAfterWrite(Duration.ofSeconds(30))
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
        this.poll = new Job("Polling " + name, ticker);
        this.sweep = new Job("Sweeping " + name, ticker);
        this.survey = new Job("Comparing folders and partitions of " + name, ticker);
        this.notices = new Job("Looking at rolls of " + name, ticker);
        this.registration = new Job("Finding partitions of " + name, ticker);
    }

    /** Empty if its files are not watched. */
    Optional<Location> root() {
        Definition current = definition;
        return rule.watch() != FreshnessPolicy.Watch.NONE && current.isPlainFiles()
                ? Optional.ofNullable(current.location())
                : Optional.empty();
    }

    static Map<TableName, Location> rootsOf(Collection<WatchedTable> tables) {
        Map<TableName, Location> roots = new HashMap<>();
        tables.forEach(table -> table.root().ifPresent(root -> roots.put(table.name, root)));
        return roots;
    }

    /** Whether a folder that is not stored has come since the guard looked. */
    boolean isSwept() {
        return sweptAt > 0;
    }

    /** In a folder that is not stored, older files are no rolls: they were there before, or have been moved there. */
    long newSince() {
        return Math.max(since.toEpochMilli(), sweptAt - GRACE_MILLIS);
    }

    Layout layout() {
        return new Layout(definition.table().keys(), rule.template());
    }

    List<String> problems() {
        return Streams.concat(
                        Stream.of(layout().problem()),
                        Stream.of(poll, sweep, survey, notices, registration).map(Job::problem),
                        objections.asMap().values().stream().limit(3))
                .filter(problem -> !problem.isEmpty())
                .toList();
    }
}
