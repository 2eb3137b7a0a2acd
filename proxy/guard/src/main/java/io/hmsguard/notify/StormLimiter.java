package io.hmsguard.notify;

import io.hmsguard.config.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Lets the first few messages of one kind pass, and then sums the rest, once a minute for as long as they keep coming. */
final class StormLimiter {
    private static final Duration WINDOW = Duration.ofMinutes(1);

    private static final int NAMED_SUBJECTS = 3;
    private static final int MAX_SUBJECTS = 1000;

    private final String plural;
    private final int singleMessages;
    private final Map<String, Long> heldBySubject = new HashMap<>();
    private long held;
    private int allowance;
    private Instant windowEnd = Instant.MIN;

    StormLimiter(String plural, int singleMessages) {
        this.singleMessages = singleMessages;
        this.plural = plural;
    }

    /** Returns whether the event gets a message of its own. If not, the next summary counts it. */
    synchronized boolean admit(String subject, Instant now) {
        if (held == 0 && !now.isBefore(windowEnd)) {
            windowEnd = now.plus(WINDOW);
            allowance = singleMessages;
        }
        if (allowance > 0) {
            allowance--;
            return true;
        }
        held++;
        if (heldBySubject.size() < MAX_SUBJECTS || heldBySubject.containsKey(subject)) {
            heldBySubject.merge(subject, 1L, Long::sum);
        }
        return false;
    }

    synchronized Optional<String> dueSummary(Instant now) {
        if (held == 0 || now.isBefore(windowEnd)) {
            return Optional.empty();
        }
        String summary = heldBySubject.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(NAMED_SUBJECTS)
                .map(entry -> ChatText.code(entry.getKey()) + " (" + Values.format(entry.getValue()) + ")")
                .collect(Collectors.joining(
                        ", ", Values.format(held) + " more " + plural + " in the last minute, most of all: ", "."));
        held = 0;
        heldBySubject.clear();
        windowEnd = now.plus(WINDOW);
        return Optional.of(summary);
    }
}
