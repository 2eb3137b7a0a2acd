package io.hmsguard.doctor;

import com.google.common.base.Joiner;
import io.hmsguard.config.Values;
import io.hmsguard.files.FailureText;
import io.hmsguard.files.HadoopFileSystems;
import io.hmsguard.metastore.BoundedReads;
import io.hmsguard.metastore.CatalogClient;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import io.hmsguard.metastore.TableName;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Examines a warehouse, a table at a time on one connection. It changes nothing. */
public final class Doctor {
    private final MetastoreClient metastore;
    private final String user;
    private final DoctorScope scope;
    private final Instant start;
    private final Consumer<String> progress;
    private final List<DoctorFinding> findings = new ArrayList<>();

    /** The user is set again whenever the connection has to be replaced. */
    public Doctor(
            MetastoreClient metastore, String user, DoctorScope scope, InstantSource clock, Consumer<String> progress) {
        this.metastore = metastore;
        this.user = user;
        this.scope = scope;
        this.start = clock.instant();
        this.progress = progress;
    }

    /** May be called only once. */
    public DoctorReport examine(HadoopFileSystems hadoop) throws IOException {
        List<TableName> tables = listTables();
        long partitions = 0;
        int done = 0;
        boolean connected = true;
        try (TimedFileSystems storage = new TimedFileSystems(hadoop)) {
            while (connected && done < tables.size()) {
                TableName table = tables.get(done++);
                String step = "[" + Values.format(done) + "/" + Values.format(tables.size()) + "] " + table;
                progress.accept(step);
                TableFindings notes = new TableFindings(table.toString(), findings::add);
                TableCheck examination = new TableCheck(
                        new BoundedReads(metastore, table),
                        storage,
                        scope,
                        start,
                        notes,
                        detail -> progress.accept(step + ": " + detail));
                try {
                    examination.run();
                } catch (IOException | RuntimeException e) {
                    connected = recover(notes, e);
                }
                partitions += examination.partitions();
            }
        }
        return new DoctorReport(start, scope.subject(), done, partitions, findings, connected, List.of());
    }

    private List<TableName> listTables() throws IOException {
        CatalogClient catalogClient = new CatalogClient(metastore);
        List<TableName> tables = new ArrayList<>();
        for (String database :
                catalogClient.databases().stream().filter(scope::mayCover).toList()) {
            try {
                catalogClient.tables(database).stream()
                        .map(table -> new TableName(TableName.DEFAULT_CATALOG, database, table))
                        .filter(scope::covers)
                        .forEach(tables::add);
            } catch (IOException e) {
                if (!recover(new TableFindings(database + ".*", findings::add), e)) {
                    throw e;
                }
            }
        }
        if (tables.isEmpty() && findings.isEmpty() && !scope.tables().isEmpty()) {
            throw new IOException("no table matches " + Joiner.on(" or ").join(scope.tables())
                    + "; --tables takes DATABASE.TABLE, with * and ? as wildcards");
        }
        tables.sort(Comparator.comparing(TableName::toString));
        return tables;
    }

    /** Records the failure, and returns whether the metastore can still be reached. */
    private boolean recover(TableFindings notes, Exception failure) {
        notes.add(
                FindingKind.NOT_EXAMINED,
                "It could not be examined to the end: " + FailureText.describe(failure),
                "Remove the cause, and run again with --tables '" + notes.table() + "'.");
        if (failure instanceof MetastoreError) {
            return true;
        }
        try {
            metastore.setUser(user);
            return true;
        } catch (IOException stillLost) {
            return false;
        }
    }
}
