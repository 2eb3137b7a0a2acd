package io.hmsguard.config;

import java.util.Optional;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Finds places in a YAML file, for code that edits its text. */
public final class YamlNodes {
    private YamlNodes() {}

    /** Returns the key and its value, if the parent is a mapping that has it. */
    public static Optional<NodeTuple> entry(Node parent, String key) {
        return parent instanceof MappingNode map
                ? map.getValue().stream()
                        .filter(entry -> entry.getKeyNode() instanceof ScalarNode name
                                && name.getValue().equals(key))
                        .findFirst()
                : Optional.empty();
    }
}
