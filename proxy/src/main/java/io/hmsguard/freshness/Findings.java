package io.hmsguard.freshness;

import io.hmsguard.metastore.TableName;
import io.hmsguard.metrics.ThrottledLog;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What is wrong among one table's files. The guard only reports these, and never touches a file. */
public final class Findings {
    private static final int MAX_KEPT = 200;

    /** What is wrong. */
    public enum Kind {
        STUCK("has been in use for too long; its writer may have died"),
        EMPTY("was rolled empty, which some readers fail on"),
        UNREADABLE("cannot be listed by the guard's user"),
        MISFIT("holds files, but fits no partition"),
        UNREGISTERED("holds files, but is not a partition in the metastore");

        private final String text;

        Kind(String text) {
            this.text = text;
        }
    }

    /** The path is below the table's location. */
    public record Item(Kind kind, String path) {
        public String describe() {
            return (path.isEmpty() ? "The table's own folder" : path) + " " + kind.text;
        }
    }

    private final TableName table;
    private final ThrottledLog log;
    private final Set<Item> items = new LinkedHashSet<>();
    private int beyondKept;

    Findings(TableName table, ThrottledLog log) {
        this.table = table;
        this.log = log;
    }

    synchronized void add(Item item) {
        if (items.size() < MAX_KEPT && items.add(item)) {
            log.warn("In " + table + ": " + item.describe());
        }
    }

    synchronized void remove(Item item) {
        items.remove(item);
    }

    /** Takes the result of a full survey. Stuck and empty files are kept first, since there are fewer of them. */
    synchronized void replace(List<Item> all) {
        List<Item> kept = all.stream()
                .sorted(Comparator.comparing(Item::kind))
                .limit(MAX_KEPT)
                .toList();
        items.removeIf(item -> item.kind != Kind.UNREADABLE && !kept.contains(item));
        kept.forEach(this::add);
        beyondKept = all.size() - kept.size();
    }

    public synchronized List<Item> items() {
        return List.copyOf(items);
    }

    public synchronized int count() {
        return items.size() + beyondKept;
    }
}
