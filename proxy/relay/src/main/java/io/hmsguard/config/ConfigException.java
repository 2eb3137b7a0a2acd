package io.hmsguard.config;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A settings or policy file cannot be used. Holds every mistake found, in the order of the file. */
public final class ConfigException extends Exception {
    private final transient List<ConfigProblem> problems;

    public ConfigException(List<ConfigProblem> problems) {
        super(problems.stream().map(ConfigProblem::toString).collect(joining("\n")));
        this.problems = List.copyOf(problems);
    }

    ConfigException(String file, int line, String message) {
        this(List.of(new ConfigProblem(file, line, message)));
    }

    public List<ConfigProblem> problems() {
        return problems;
    }
}
