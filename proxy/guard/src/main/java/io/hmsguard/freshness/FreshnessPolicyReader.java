package io.hmsguard.freshness;

import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.freshness.FreshnessPolicy.Rule;
import io.hmsguard.freshness.FreshnessPolicy.Watch;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.policy.TablePattern;
import io.hmsguard.warehouse.PathTemplate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a policy's {@code freshness} section. */
public final class FreshnessPolicyReader {
    private static final Rule BUILT_IN = new Rule(
            "", List.of(), Watch.POLL, false, null, Duration.ofSeconds(5), Duration.ofMinutes(10), Duration.ofHours(2));

    private FreshnessPolicyReader() {}

    public static FreshnessPolicy read(YamlSection freshness) {
        Rule defaults = rule(freshness, "", List.of(), null, BUILT_IN);
        List<Rule> rules = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (YamlSection rule : freshness.sections("rules")) {
            rules.add(rule(
                    rule,
                    RuleReader.name(rule, names),
                    rule.list("tables", TablePattern::new),
                    rule.optional("path-template", PathTemplate::new).orElse(null),
                    defaults));
        }
        return new FreshnessPolicy(List.copyOf(rules));
    }

    private static Rule rule(
            YamlSection section,
            String name,
            List<TablePattern> tables,
            @Nullable PathTemplate template,
            Rule inherited) {
        return new Rule(
                name,
                tables,
                section.value("watch", Values.oneOf(Watch.class), inherited.watch()),
                section.value("add-partitions", Values::bool, inherited.addPartitions()),
                template,
                section.value("poll-interval", Values::duration, inherited.pollInterval()),
                section.value("sweep-interval", Values::duration, inherited.sweepInterval()),
                section.value("stuck-after", Values::duration, inherited.stuckAfter()));
    }
}
