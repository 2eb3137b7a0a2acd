package io.hmsguard.freshness;

import io.hmsguard.impala.ImpalaStatement;
import io.hmsguard.settings.ImpalaSettings;

/** One word for a table's state. A table is fresh only when nothing else applies. */
public enum TableFreshness {
    FAILING("failing", "refused"),
    NO_FOLDER("no folder", "refused"),
    BEHIND("behind", "paced"),
    /** The table has not been examined since the watcher started, or the metastore cannot be read now. */
    UNCHECKED("not checked", "uncountable"),
    FILES_UNREAD("files unread", "would-refuse"),
    NOT_TOLD("Impala not told", "would-refuse"),
    FRESH("fresh", "served");

    private final String label;
    private final String tone;

    TableFreshness(String label, String tone) {
        this.label = label;
        this.tone = tone;
    }

    static TableFreshness of(TableStatus status, boolean watcherWorks, ImpalaSettings impala) {
        if (!status.problems().isEmpty()) {
            return FAILING;
        } else if (status.findings().contains(FileFindings.NO_FOLDER)) {
            return NO_FOLDER;
        } else if (status.pending() > 0) {
            return BEHIND;
        } else if (!status.checked() || !watcherWorks) {
            return UNCHECKED;
        } else if (status.hasUnreadFiles()) {
            return FILES_UNREAD;
        }
        return impala.isUsed() && !impala.dryRun() && ImpalaStatement.canName(status.table()) ? FRESH : NOT_TOLD;
    }

    public String label() {
        return label;
    }

    /** Returns the style sheet's class for the colour. */
    public String tone() {
        return tone;
    }
}
