package io.hmsguard.schema;

import io.hmsguard.config.Values;
import io.hmsguard.config.YamlSection;
import io.hmsguard.partition.PartitionLimits;
import io.hmsguard.partition.PartitionLimits.Mode;
import io.hmsguard.policy.RuleReader;
import io.hmsguard.schema.SchemaPolicy.Terms;
import io.hmsguard.warehouse.Location;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Reads a policy's {@code schemas} section. */
public final class SchemaPolicyReader {
    private SchemaPolicyReader() {}

    public static SchemaPolicy read(YamlSection schemas, Mode mode, Consumer<Location> rootCheck) {
        SchemaPolicy builtIn = SchemaPolicy.BUILT_IN;
        List<Location> roots =
                schemas.isEmptyList("roots") ? List.of() : schemas.list("roots", text -> root(text, rootCheck));
        Terms defaults = terms(schemas, PartitionLimits.DEFAULT_RULE, mode, builtIn.defaults());
        List<SchemaPolicy.Rule> rules = new ArrayList<>();
        Set<String> names = new HashSet<>(Set.of(PartitionLimits.DEFAULT_RULE));
        for (YamlSection rule : schemas.sections("rules")) {
            String name = RuleReader.name(rule, names);
            Optional<Mode> ownMode = rule.optional("mode", Values.oneOf(Mode.class));
            rules.add(new SchemaPolicy.Rule(
                    RuleReader.match(rule),
                    terms(rule, name, ownMode.orElse(mode), defaults),
                    ownMode.equals(Optional.of(Mode.OBSERVE)),
                    rule.has("inline")));
        }
        boolean inlines = defaults.inline()
                || rules.stream().anyMatch(rule -> rule.terms().inline());
        if (inlines && (!schemas.has("roots") || schemas.isEmptyList("roots"))) {
            schemas.problem("roots", "missing, so \"inline\" would do nothing; list the folders that hold the schemas");
        }
        return new SchemaPolicy(
                roots,
                schemas.value("recheck", Values::duration, builtIn.recheck()),
                schemas.value("warn-literal-length", Values::limit, builtIn.warnLiteralLength()),
                defaults,
                List.copyOf(rules));
    }

    private static Terms terms(YamlSection section, String rule, Mode mode, Terms inherited) {
        return new Terms(
                rule,
                mode,
                section.value("inline", Values::bool, inherited.inline()),
                section.value("compatibility", Values.oneOf(Compatibility.class), inherited.compatibility()));
    }

    /** The error does not quote the text, which may hold a password. */
    private static Location root(String text, Consumer<Location> check) {
        Location folder = Location.parse(text)
                .filter(root -> !text.matches("(?s).*([*?,]|\\s(/|\\w+:/)).*"))
                .orElseThrow(() -> new IllegalArgumentException("not a folder; write one absolute path or URL with no"
                        + " wildcard or password, like hdfs://prod/schemas/, and several as a list"));
        check.accept(folder);
        return folder;
    }
}
