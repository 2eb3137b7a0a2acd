package io.hmsguard.config;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;

/** A parsed YAML file being read into records. It gathers the mistakes, so that all are reported together. */
public final class YamlDocument {
    private static final int MAX_NESTING = 20;

    private final String name;
    private final UnaryOperator<String> expansion;
    private final List<ConfigProblem> problems = new ArrayList<>();
    private final List<YamlSection> sections = new ArrayList<>();
    private final YamlSection root;

    /** The expansion is applied to each value, and may throw {@link IllegalArgumentException}. */
    public YamlDocument(ConfigFile file, UnaryOperator<String> expansion) throws ConfigException {
        this.name = file.path().toString();
        this.expansion = expansion;
        Node tree = parse(name, file.text());
        this.root = open("", tree, 0);
    }

    /** Builds only the node tree, so no tag in the file can name a class. */
    private static @Nullable Node parse(String name, String text) throws ConfigException {
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(MAX_NESTING);
        options.setMergeOnCompose(true);
        try {
            return new Yaml(options).compose(new StringReader(text));
        } catch (MarkedYAMLException e) {
            Mark mark = e.getProblemMark();
            int line = mark == null ? 0 : mark.getLine() + 1;
            Optional<Mark> opening = UnclosedText.behind(e, text);
            if (opening.isPresent()) {
                throw new ConfigException(
                        name,
                        opening.get().getLine() + 1,
                        "not valid YAML: " + UnclosedText.describe(opening.get(), text));
            }
            String stray = PastedCharacters.strayNear(text, line)
                    .map(found -> "; " + found)
                    .orElse("");
            throw new ConfigException(name, line, "not valid YAML: " + explain(e) + stray);
        } catch (YAMLException e) {
            throw new ConfigException(name, 0, "not valid YAML: " + e.getMessage());
        }
    }

    private static String explain(MarkedYAMLException e) {
        String context = String.valueOf(e.getContext());
        String problem = String.valueOf(e.getProblem());
        if (context.contains("alias") || problem.contains("alias")) {
            return problem + "; put quotes around a pattern that starts with *";
        }
        if (context.contains("block mapping") && problem.contains("<scalar>")) {
            return problem + "; put quotes around a value that starts with { or [";
        }
        if (context.contains("single document")) {
            return "a second document starts here; keep one";
        }
        return problem.contains("TAB") ? "a tab is used to indent; use spaces" : problem;
    }

    public YamlSection root() {
        return root;
    }

    YamlSection open(String path, @Nullable Node node, int line) {
        YamlSection section = new YamlSection(this, path, node, line);
        sections.add(section);
        return section;
    }

    String expand(String value) {
        return expansion.apply(value);
    }

    void problem(int line, String message) {
        problems.add(new ConfigProblem(name, line, message));
    }

    /** Reports all mistakes. It must run after all reading, because any key that was not read counts as unknown. */
    public void check() throws ConfigException {
        sections.forEach(YamlSection::reportUnknownKeys);
        if (!problems.isEmpty()) {
            throw new ConfigException(problems.stream()
                    .sorted(Comparator.comparingInt(ConfigProblem::line))
                    .toList());
        }
    }
}
