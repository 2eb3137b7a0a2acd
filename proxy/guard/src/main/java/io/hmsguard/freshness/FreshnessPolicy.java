package io.hmsguard.freshness;

import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.FeaturePolicy;
import io.hmsguard.policy.PolicyRule;
import io.hmsguard.policy.PolicySection;
import io.hmsguard.policy.RuleMatch;
import io.hmsguard.policy.RuleSet;
import io.hmsguard.policy.TablePattern;
import io.hmsguard.warehouse.PathTemplate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The policy's {@code freshness} section. Only tables under a rule are kept fresh. */
public record FreshnessPolicy(RuleSet<Rule> rules) implements FeaturePolicy {
    public static final PolicySection<FreshnessPolicy> SECTION =
            new PolicySection<>("freshness", 3, FreshnessPolicy.class, (keys, mode, check) -> read(keys));

    private static final Rule BUILT_IN = new Rule("", Watch.POLL, false, null, null, null, Duration.ofHours(2));

    /** How rolled files are found. */
    public enum Watch {
        POLL,
        INOTIFY,
        PUSH,
        /** Files are not watched, so only changes in the metastore and to schemas cause a refresh. */
        NONE
    }

    /**
     * What one rule sets. Without a template, folders are named {@code key=value}. An interval that is not set depends
     * on the file system.
     */
    public record Rule(
            String name,
            Watch watch,
            boolean addPartitions,
            @Nullable PathTemplate template,
            @Nullable Duration pollInterval,
            @Nullable Duration sweepInterval,
            Duration stuckAfter) {}

    private static FreshnessPolicy read(YamlSection section) {
        Rule defaults = rule(section, "", null, BUILT_IN);
        return new FreshnessPolicy(RuleSet.read(section, defaults, Set.of(), (keys, name) -> {
            RuleMatch match = RuleMatch.ofTables(keys.list("tables", TablePattern::new));
            PathTemplate template =
                    keys.optional("path-template", PathTemplate::new).orElse(null);
            return new PolicyRule<>(match, rule(keys, name, template, defaults), false);
        }));
    }

    private static Rule rule(YamlSection keys, String name, @Nullable PathTemplate template, Rule inherited) {
        return new Rule(
                name,
                keys.value("watch", Values.oneOf(Watch.class), inherited.watch()),
                keys.value("add-partitions", Values::bool, inherited.addPartitions()),
                template,
                keys.optional("poll-interval", Values::duration).orElse(inherited.pollInterval()),
                keys.optional("sweep-interval", Values::duration).orElse(inherited.sweepInterval()),
                keys.value("stuck-after", Values::duration, inherited.stuckAfter()));
    }

    /** Returns no rule for a table outside the default catalog, because Impala knows no other. */
    public Optional<Rule> ruleFor(TableName table) {
        return table.catalog().equals(TableName.DEFAULT_CATALOG)
                ? rules.covering(table).stream().findFirst().map(PolicyRule::values)
                : Optional.empty();
    }

    public boolean mayCover(String database) {
        return tablePatterns()
                .anyMatch(tables ->
                        tables.isEmpty() || tables.stream().anyMatch(pattern -> pattern.mayMatchIn(database)));
    }

    /** Returns a text that is equal for two policies that cover the same tables. */
    public String coverage() {
        return tablePatterns().map(List::toString).sorted().collect(Collectors.joining());
    }

    private Stream<List<TablePattern>> tablePatterns() {
        return rules.stream().map(rule -> rule.match().tables());
    }
}
