package io.hmsguard.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One YAML mapping. The keys that are asked for are the valid ones, so there is no second list to keep in step. A
 * parser reports a bad value by {@link IllegalArgumentException}; reading then goes on with the fallback.
 */
public final class YamlSection {
    private final YamlDocument document;
    private final String path;
    private final int line;
    private final Map<String, NodeTuple> entries = new LinkedHashMap<>();
    private final Set<String> validKeys = new LinkedHashSet<>();

    YamlSection(YamlDocument document, String path, @Nullable Node node, int line) {
        this.document = document;
        this.path = path;
        this.line = line;
        if (node instanceof MappingNode mapping) {
            mapping.getValue().forEach(this::add);
        } else if (node != null && !isNull(node)) {
            document.problem(lineOf(node), (path.isEmpty() ? "the file" : path) + " must hold \"key: value\" pairs");
        }
    }

    private void add(NodeTuple entry) {
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
            document.problem(lineOf(entry.getKeyNode()), "a key must be a plain name");
            return;
        }
        NodeTuple first = entries.putIfAbsent(key.getValue(), entry);
        if (first != null) {
            document.problem(
                    lineOf(key),
                    "duplicate key \"%s\", first set on line %d; keep one"
                            .formatted(qualified(key.getValue()), lineOf(first.getKeyNode())));
        }
    }

    public boolean has(String key) {
        return entries.containsKey(key);
    }

    public <T> T value(String key, Function<String, T> parser, T fallback) {
        return optional(key, parser).orElse(fallback);
    }

    public <T> Optional<T> optional(String key, Function<String, T> parser) {
        return node(key).flatMap(node -> parse(key, node, parser));
    }

    /** Reads a value in which white space counts, and which may be empty. */
    public <T> Optional<T> verbatim(String key, Function<String, T> parser) {
        return node(key).flatMap(node -> parse(key, node, text -> false, parser));
    }

    /** Reads text for people, in which any character is allowed. */
    public Optional<String> prose(String key, UnaryOperator<String> parser) {
        return node(key).flatMap(node -> parse(key, node, String::isBlank, text -> parser.apply(text.strip())));
    }

    public List<String> keys() {
        return List.copyOf(entries.keySet());
    }

    /** Reads a list, or a single value as a list of one. The result is empty only if the key is absent or wrong. */
    public <T> List<T> list(String key, Function<String, T> parser) {
        List<T> values = new ArrayList<>();
        node(key).ifPresent(node -> {
            if (items(node).isEmpty()) {
                problem(key, "the list is empty; add to it, or remove the key");
            }
            items(node).forEach(item -> parse(key, item, parser).ifPresent(values::add));
        });
        return List.copyOf(values);
    }

    boolean isScalar(String key) {
        return node(key)
                .filter(node -> node instanceof ScalarNode && !isNull(node))
                .isPresent();
    }

    public boolean isEmptyList(String key) {
        return node(key).filter(node -> items(node).isEmpty()).isPresent();
    }

    public YamlSection section(String key) {
        return document.open(qualified(key), node(key).orElse(null), lineOf(key));
    }

    public List<YamlSection> sections(String key) {
        return node(key).filter(node -> !isNull(node)).map(YamlSection::items).orElse(List.of()).stream()
                .map(item -> document.open(qualified(key), item, lineOf(item)))
                .toList();
    }

    public void problem(String key, String message) {
        document.problem(lineOf(key), qualified(key) + ": " + message);
    }

    void reportUnknownKeys() {
        for (String key : entries.keySet()) {
            if (!validKeys.contains(key)) {
                document.problem(
                        lineOf(key),
                        "unknown key \"" + qualified(key) + "\"; "
                                + PastedCharacters.faultIn(key).orElseGet(() -> suggestion(key)));
            }
        }
    }

    private String suggestion(String key) {
        String typed = key.toLowerCase(Locale.ROOT);
        Function<String, Integer> distance =
                valid -> LevenshteinDistance.getDefaultInstance().apply(typed, valid);
        String nearest = validKeys.stream().min(Comparator.comparing(distance)).orElse("");
        return distance.apply(nearest) <= Math.max(2, nearest.length() / 3)
                ? "did you mean \"" + nearest + "\"?"
                : "the nearest is \"" + nearest + "\", of " + String.join(", ", validKeys);
    }

    private Optional<Node> node(String key) {
        validKeys.add(key);
        return Optional.ofNullable(entries.get(key)).map(NodeTuple::getValueNode);
    }

    private <T> Optional<T> parse(String key, Node node, Function<String, T> parser) {
        return parse(key, node, String::isBlank, text -> {
            Optional<String> fault = PastedCharacters.faultIn(text.strip());
            if (fault.isPresent()) {
                throw new IllegalArgumentException(fault.get());
            }
            return parser.apply(document.expand(text.strip()));
        });
    }

    private <T> Optional<T> parse(String key, Node node, Predicate<String> isMissing, Function<String, T> parser) {
        String problem;
        if (!(node instanceof ScalarNode scalar)) {
            problem = "expected a single value"
                    + (node instanceof MappingNode ? "; put quotes around one that starts with {" : "");
        } else if (isNull(node) || isMissing.test(scalar.getValue())) {
            problem = "the value is missing; give one, or remove the key";
        } else {
            try {
                return Optional.of(parser.apply(scalar.getValue()));
            } catch (IllegalArgumentException e) {
                problem = e.getMessage();
            }
        }
        document.problem(lineOf(node), qualified(key) + ": " + problem);
        return Optional.empty();
    }

    private static List<Node> items(Node node) {
        return node instanceof SequenceNode sequence ? sequence.getValue() : List.of(node);
    }

    private static boolean isNull(Node node) {
        return node.getTag().equals(Tag.NULL);
    }

    private String qualified(String key) {
        return path.isEmpty() ? key : path + "." + key;
    }

    private int lineOf(String key) {
        NodeTuple entry = entries.get(key);
        return entry == null ? line : lineOf(entry.getKeyNode());
    }

    private static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}
