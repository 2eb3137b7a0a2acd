package io.hmsguard.doctor;

import com.google.common.net.HostAndPort;
import io.hmsguard.freshness.FreshnessPolicy;
import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.TableName;
import io.hmsguard.policy.TablePattern;
import io.hmsguard.warehouse.Layout;
import java.util.List;

/**
 * What to examine, and how closely.
 *
 * @param tables the tables to examine, or none for all
 * @param maxPartitions the count of partitions above which a table is reported
 * @param sample how many of each table's partitions have their definitions and files checked
 * @param page the most names or values that one call asks for
 * @param freshness the policy whose path templates say how folders are named
 */
public record DoctorScope(
        List<HostAndPort> metastores,
        List<TablePattern> tables,
        long maxPartitions,
        int sample,
        int page,
        FreshnessPolicy freshness) {
    public static final int PAGE = 30_000;

    DoctorReport.Subject subject() {
        return new DoctorReport.Subject(
                metastores.stream().map(address -> "thrift://" + address).toList(),
                tables.stream().map(TablePattern::toString).toList());
    }

    boolean mayCover(String database) {
        return tables.isEmpty() || tables.stream().anyMatch(pattern -> pattern.mayMatchIn(database));
    }

    boolean covers(TableName table) {
        return tables.isEmpty() || tables.stream().anyMatch(pattern -> pattern.matches(table));
    }

    Layout layoutOf(TableName table, List<Column> keys) {
        return freshness
                .ruleFor(table)
                .map(rule -> new Layout(keys, rule.template()))
                .filter(layout -> layout.problem().isEmpty())
                .orElseGet(() -> new Layout(keys, null));
    }
}
