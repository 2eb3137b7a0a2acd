package io.hmsguard.dataset;

import io.hmsguard.config.Values;
import io.hmsguard.files.FailureText;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.schema.ColumnDifference;
import io.hmsguard.schema.CompatibilityReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a command would change, worked out in full before anything is. A dry run shows the very steps that a real one
 * takes. Each step leaves a state from which a new plan finishes the job.
 */
public final class DatasetPlan {
    /** The work of one step. It may add a problem to the plan, which ends the run. */
    interface StepAction {
        void run() throws IOException;
    }

    /** One change, with a description that follows the word "to". */
    public record PlannedStep(String description, boolean done) {}

    private final List<PlannedStep> steps = new ArrayList<>();
    private final List<StepAction> actions = new ArrayList<>();
    private final Set<ColumnDifference> differences = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private long partitions;
    private boolean begun;

    void add(String description, StepAction action) {
        steps.add(new PlannedStep(description, false));
        actions.add(action);
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    void refuse(String problem) {
        problems.add(problem);
    }

    void include(CompatibilityReport assessment) {
        differences.addAll(assessment.differences());
        warnings.addAll(assessment.warnings());
        problems.addAll(assessment.problems());
    }

    /** Records how many partitions the plan registers or drops, and returns that number in words. */
    String count(long number) {
        partitions = number;
        return Values.format(number) + (number == 1 ? " partition" : " partitions");
    }

    public long partitions() {
        return partitions;
    }

    public List<PlannedStep> steps() {
        return List.copyOf(steps);
    }

    public CompatibilityReport assessment() {
        return new CompatibilityReport(List.copyOf(differences), List.copyOf(problems), List.copyOf(warnings));
    }

    public boolean isRefused() {
        return !problems.isEmpty();
    }

    public boolean isBegun() {
        return begun;
    }

    /** Runs the steps. A metastore error becomes a problem, and any other failure leaves a step's outcome unknown. */
    public void carryOut() throws IOException {
        begun = true;
        for (int i = 0; i < steps.size() && !isRefused(); i++) {
            String description = steps.get(i).description();
            try {
                actions.get(i).run();
            } catch (MetastoreError e) {
                refuse("The metastore would not " + description + ": "
                        + String.valueOf(e.getMessage()).replaceAll("\\s+", " "));
            } catch (IOException e) {
                throw new IOException(
                        "failed while trying to " + description + ": " + FailureText.describe(e)
                                + ". Run this again to finish",
                        e);
            }
            steps.set(i, new PlannedStep(description, !isRefused()));
        }
    }
}
