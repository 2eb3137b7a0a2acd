package io.hmsguard.doctor;

import com.google.common.base.Ascii;
import io.hmsguard.config.Values;
import java.util.ArrayList;
import java.util.List;

/** Counts occurrences of a fault, and keeps the first few as examples. */
final class FindingCounter {
    private static final int SHOWN = 5;
    private static final int MAX_LENGTH = 400;

    private final List<String> shown = new ArrayList<>();
    private long count;

    static FindingCounter of(List<?> occurrences) {
        FindingCounter tally = new FindingCounter();
        occurrences.forEach(tally::add);
        return tally;
    }

    void add(Object example) {
        if (count++ < SHOWN) {
            shown.add(Ascii.truncate(example.toString(), MAX_LENGTH, "..."));
        }
    }

    long count() {
        return count;
    }

    /** Formats the count, such as "1 file" or "1,200 files". */
    String counted(String noun) {
        return counted(count, noun);
    }

    static String counted(long count, String noun) {
        return Values.format(count) + " " + noun + (count == 1 ? "" : "s");
    }

    DoctorFinding.Examples examples() {
        return new DoctorFinding.Examples(List.copyOf(shown), count - shown.size());
    }
}
