package io.hmsguard.doctor;

import java.util.function.Consumer;

/** Where the checks of one table write down what they find. */
record Notes(String table, Consumer<Finding> findings) {
    void add(Fault fault, String summary, String remedy) {
        findings.accept(new Finding(fault, table, summary, Finding.Examples.NONE, remedy, null));
    }

    void add(Fault fault, String summary, Layouts layouts, String remedy) {
        findings.accept(new Finding(fault, table, summary, Finding.Examples.NONE, remedy, layouts));
    }

    void addIfAny(Fault fault, Tally occurrences, String summary, String remedy) {
        if (occurrences.count() > 0) {
            findings.accept(new Finding(fault, table, summary, occurrences.examples(), remedy, null));
        }
    }
}
