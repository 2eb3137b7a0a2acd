package io.hmsguard.admin;

import static io.hmsguard.config.YamlNodes.entry;

import io.hmsguard.config.ConfigFile;
import java.io.StringReader;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.CollectionNode;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Fits a suggested partition rule to the policy file in force, so that it works pasted as it is shown. */
public record RulePlacement(@Nullable ConfigFile policy) {
    private static final String SECTION = "partitions";
    private static final String RULES = "rules";

    /** The text to paste, and where. */
    public record PlacedRule(String instruction, String text) {}

    /** The rule is one item of a YAML list, with a key on each line. It goes first, since the first match wins. */
    public PlacedRule of(String rule) {
        String rules = RULES + ":\n" + rule.indent(2);
        String section = SECTION + ":\n" + rules.indent(2);
        if (policy == null) {
            return new PlacedRule(
                    "Save this as a file, and start the guard with --policy FILE:", "version: 1\n" + section);
        }
        String file = String.valueOf(policy.path().getFileName());
        String text = policy.text();
        String nameLine = rule.lines().findFirst().orElse("").substring(2);
        if (Pattern.compile("(?m)^[^#\\n]*" + Pattern.quote(nameLine) + "(?![\\w.-])")
                .matcher(text)
                .find()) {
            return new PlacedRule(file + " has a rule of this name already. It should come first, and read:", rule);
        }
        String inBraces = rule.lines().map(line -> line.substring(2)).collect(Collectors.joining(", ", "{", "}"));
        MappingNode root = (MappingNode) new Yaml().compose(new StringReader(text));
        NodeTuple sectionEntry = entry(root, SECTION).orElse(null);
        NodeTuple rulesEntry = sectionEntry == null
                ? null
                : entry(sectionEntry.getValueNode(), RULES).orElse(null);
        NodeTuple nearest = rulesEntry == null ? sectionEntry : rulesEntry;
        Node parent = nearest == null ? root : nearest.getValueNode();
        int start = text.offsetByCodePoints(0, parent.getStartMark().getIndex());
        int end = text.offsetByCodePoints(0, parent.getEndMark().getIndex());

        if (parent.getAnchor() != null
                || entry(parent, "<<").isPresent()
                || (parent instanceof ScalarNode && start < end)) {
            return new PlacedRule("Make this the first item of partitions.rules in " + file + ":", rule);
        } else if (parent instanceof CollectionNode<?> flow && flow.getFlowStyle() == DumperOptions.FlowStyle.FLOW) {
            if (rulesEntry != null && parent instanceof MappingNode) {
                return whole(
                        file,
                        text.substring(0, start) + "[" + inBraces + ", " + text.substring(start, end) + "]"
                                + text.substring(end));
            }
            String list = RULES + ": [" + inBraces + "]";
            String item = rulesEntry != null ? inBraces : sectionEntry != null ? list : SECTION + ": {" + list + "}";
            return whole(
                    file,
                    text.substring(0, start + 1)
                            + item
                            + (flow.getValue().isEmpty() ? "" : ", ")
                            + text.substring(start + 1));
        }
        int column = nearest != null && parent instanceof ScalarNode
                ? nearest.getKeyNode().getStartMark().getColumn() + 2
                : parent.getStartMark().getColumn();
        if (nearest == null) {
            return new PlacedRule("Add this at the end of " + file + ":", section.indent(column));
        } else if (rulesEntry != null && parent instanceof MappingNode) {
            // A lone rule is written without its dash, and must become an item too.
            String items = rule.indent(column) + " ".repeat(column) + "- "
                    + text.substring(start, end).strip().replace("\n", "\n  ");
            int next = end - (end == text.length() ? 0 : parent.getEndMark().getColumn());
            return whole(file, text.substring(0, start - column) + items + "\n" + text.substring(next));
        }
        int line = nearest.getKeyNode().getStartMark().getLine() + 1;
        return new PlacedRule(
                "Paste this, with its spaces, right below \"%s:\" on line %d of %s:"
                        .formatted(rulesEntry == null ? SECTION : RULES, line, file),
                (rulesEntry == null ? rules : rule).indent(column));
    }

    private static PlacedRule whole(String file, String text) {
        return new PlacedRule("Replace the text of " + file + " with this, which has the rule added:", text);
    }
}
