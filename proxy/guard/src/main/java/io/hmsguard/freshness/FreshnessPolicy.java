package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.policy.TablePattern;
import io.hmsguard.warehouse.PathTemplate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The policy's {@code freshness} section. Only tables under a rule are kept fresh. */
public record FreshnessPolicy(List<Rule> rules) {
    /** How rolled files are found. */
    public enum Watch {
        POLL,
        INOTIFY,
        PUSH,
        /** They are not: only changes in the metastore and to schemas count. */
        NONE
    }

    /** One rule. Without a template, folders are named {@code key=value}. */
    public record Rule(
            String name,
            List<TablePattern> tables,
            Watch watch,
            boolean addPartitions,
            @Nullable PathTemplate template,
            Duration pollInterval,
            Duration sweepInterval,
            Duration stuckAfter) {
        public RuleMatch match() {
            return new RuleMatch(tables, List.of(), List.of(), List.of());
        }
    }

    /** Impala knows only the default catalog. */
    public Optional<Rule> ruleFor(TableName table) {
        return table.catalog().equals(TableName.DEFAULT_CATALOG)
                ? rules.stream().filter(rule -> rule.match().covers(table)).findFirst()
                : Optional.empty();
    }

    public boolean mayCover(String database) {
        return rules.stream()
                .anyMatch(rule -> rule.tables.isEmpty()
                        || rule.tables.stream().anyMatch(pattern -> pattern.mayMatchIn(database)));
    }

    /** Equal for two policies that cover the same tables. */
    public String coverage() {
        return rules.stream().map(rule -> rule.tables.toString()).sorted().collect(Collectors.joining());
    }
}
