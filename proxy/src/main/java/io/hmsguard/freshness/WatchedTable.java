package io.hmsguard.freshness;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ticker;
import com.google.common.collect.Streams;
import io.hmsguard.config.FreshnessPolicy;
import io.hmsguard.config.Location;
import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A table under a freshness rule, and the jobs that watch its files. */
final class WatchedTable {
    final TableName name;

    /** Files older than this were there before the guard watched, and are no rolls. */
    final Instant since;

    final Findings findings;
    final Job poll;
    final Job sweep;
    final Job notices;
    final Job registration;

    /** Folders that the metastore has lately refused as partitions, and why. */
    final Cache<String, String> objections;

    volatile Definition definition;
    volatile FreshnessPolicy.Rule rule;

    /** Whether one sweep has ended, so that a folder that is not stored is a new one. */
    volatile boolean swept;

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
        this.swept = stored.swept();
        this.schema = stored.schema();
        this.findings = new Findings(name, log);
        this.objections = Caffeine.newBuilder()
                .expireAfterWrite(Duration.ofSeconds(30))
                .ticker(ticker::read)
                .executor(Runnable::run)
                .build();
        this.poll = new Job("Polling " + name, ticker);
        this.sweep = new Job("Sweeping " + name, ticker);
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

    Layout layout() {
        return new Layout(definition.table().keys(), rule.template());
    }

    List<String> problems() {
        return Streams.concat(
                        Stream.of(layout().problem()),
                        Stream.of(poll, sweep, notices, registration).map(Job::problem),
                        objections.asMap().values().stream().limit(3))
                .filter(problem -> !problem.isEmpty())
                .toList();
    }
}
