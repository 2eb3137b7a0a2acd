package io.hmsguard.partition;

import io.hmsguard.config.YamlNodes;
import java.io.StringReader;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.nodes.CollectionNode;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Edits the text of a valid policy in place, so that its other keys, comments and layout stay as they are. */
public final class PolicyEdit {
    private static final String PARTITIONS = "partitions";
    private static final String RULES = "rules";
    /** This pattern matches what follows a key on its line: an anchor, and a value before any comment. */
    private static final Pattern VALUE = Pattern.compile("\\s*:( +&\\S+)?((?: +[^\\s#]+)*)");

    private String text;

    public PolicyEdit(String policy) {
        text = policy.lines().collect(Collectors.joining("\n", "", "\n"));
        toBlockStyle(root(), "");
    }

    public PolicyEdit setMode(String mode) {
        set(List.of(), "mode", mode);
        return this;
    }

    public PolicyEdit setMaxPartitions(long limit) {
        open(List.of(), PARTITIONS);
        set(List.of(PARTITIONS), "max-partitions", Long.toString(limit));
        return this;
    }

    /** The lines are items of a YAML list, and comments. They go after the existing rules. */
    public PolicyEdit addPartitionRules(String lines) {
        open(List.of(), PARTITIONS);
        open(List.of(PARTITIONS), RULES);
        append(List.of(PARTITIONS, RULES), lines);
        return this;
    }

    public String text() {
        return text;
    }

    /** Makes sure that the key is there, and that lines can be added below it. */
    private void open(List<String> parent, String key) {
        Optional<NodeTuple> entry = entry(parent, key);
        if (entry.isPresent() && entry.get().getValueNode() instanceof CollectionNode<?> collection) {
            toBlockStyle(collection, " ".repeat(column(entry.get().getKeyNode()) + 2));
        } else {
            set(parent, key, "");
        }
    }

    private void set(List<String> parent, String key, String value) {
        String spaced = value.isEmpty() ? "" : " " + value;
        Optional<NodeTuple> entry = entry(parent, key);
        if (entry.isEmpty()) {
            append(parent, key + ":" + spaced);
            return;
        }
        Matcher old = VALUE.matcher(text).region(offset(entry.get().getKeyNode().getEndMark()), text.length());
        if (old.lookingAt()) {
            Node written = entry.get().getValueNode();
            int end = old.group(2).isEmpty() && !value.isEmpty()
                    ? Math.max(old.end(), offset(written.getEndMark()))
                    : old.end();
            replace(old.start(2), end, spaced);
        }
    }

    /** Adds lines at the end of a block, before the comments that lead into what follows. */
    private void append(List<String> path, String lines) {
        Node block = root();
        Node key = block;
        for (String name : path) {
            NodeTuple entry = YamlNodes.entry(block, name).orElseThrow();
            key = entry.getKeyNode();
            block = entry.getValueNode();
        }
        if (block instanceof ScalarNode) {
            int nextLine = text.indexOf('\n', offset(key.getEndMark())) + 1;
            replace(nextLine, nextLine, lines.indent(column(key) + 2));
            return;
        }
        int end = lineStart(offset(block.getEndMark()));
        while (text.substring(lineStart(end - 1), end).strip().matches("(#.*)?")) {
            end = lineStart(end - 1);
        }
        replace(end, end, lines.indent(column(block)));
    }

    private void toBlockStyle(CollectionNode<?> node, String indent) {
        if (node.getFlowStyle() != FlowStyle.FLOW) {
            return;
        }
        List<String> items = node instanceof SequenceNode list
                ? list.getValue().stream().map(item -> "- " + textOf(item)).toList()
                : ((MappingNode) node)
                        .getValue().stream()
                                .map(entry -> textOf(entry.getKeyNode()) + ": " + textOf(entry.getValueNode()))
                                .toList();
        replace(
                offset(node.getStartMark()),
                offset(node.getEndMark()),
                items.stream().map(item -> "\n" + indent + item).collect(Collectors.joining()));
    }

    private MappingNode root() {
        return (MappingNode) new Yaml().compose(new StringReader(text));
    }

    private Optional<NodeTuple> entry(List<String> parent, String key) {
        Node node = root();
        for (String name : parent) {
            node = YamlNodes.entry(node, name).orElseThrow().getValueNode();
        }
        return YamlNodes.entry(node, key);
    }

    private String textOf(Node node) {
        return text.substring(offset(node.getStartMark()), offset(node.getEndMark()));
    }

    private void replace(int start, int end, String replacement) {
        text = text.substring(0, start) + replacement + text.substring(end);
    }

    private int lineStart(int offset) {
        return text.lastIndexOf('\n', offset - 1) + 1;
    }

    private int offset(Mark mark) {
        return text.offsetByCodePoints(0, mark.getIndex());
    }

    private static int column(Node node) {
        return node.getStartMark().getColumn();
    }
}
