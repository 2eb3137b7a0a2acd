package io.hmsguard.admin;

import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The lines of a rejected policy file around its mistakes. */
public final class PolicyExcerpt {
    private static final int CONTEXT = 3;

    /** One line. It follows a gap if the line before it is not shown. */
    public record ExcerptLine(int number, String text, boolean atFault, boolean followsGap) {}

    private PolicyExcerpt() {}

    /** A URL's password is hidden, since it may be the very mistake for which the file was rejected. */
    public static List<ExcerptLine> of(ConfigFile file, List<ConfigProblem> problems) {
        NavigableSet<Integer> faults =
                problems.stream().map(ConfigProblem::line).collect(Collectors.toCollection(TreeSet::new));
        List<String> lines = file.text().lines().toList();
        List<ExcerptLine> shown = new ArrayList<>();
        for (int number = 1; number <= lines.size(); number++) {
            if (!faults.subSet(number - CONTEXT, true, number + CONTEXT, true).isEmpty()) {
                shown.add(new ExcerptLine(
                        number,
                        lines.get(number - 1).replaceAll("://\\S*@", "://***@"),
                        faults.contains(number),
                        !shown.isEmpty() && shown.get(shown.size() - 1).number < number - 1));
            }
        }
        return shown;
    }
}
