package io.hmsguard.doctor;

import java.util.function.Consumer;

/** Collects the findings of one table's checks. */
record TableFindings(String table, Consumer<DoctorFinding> findings) {
    void add(FindingKind fault, String summary, String remedy) {
        findings.accept(new DoctorFinding(fault, table, summary, DoctorFinding.Examples.NONE, remedy, null));
    }

    void add(FindingKind fault, String summary, CoarserLayouts layouts, String remedy) {
        findings.accept(new DoctorFinding(fault, table, summary, DoctorFinding.Examples.NONE, remedy, layouts));
    }

    void addIfAny(FindingKind fault, FindingCounter occurrences, String summary, String remedy) {
        if (occurrences.count() > 0) {
            findings.accept(new DoctorFinding(fault, table, summary, occurrences.examples(), remedy, null));
        }
    }
}
