package io.hmsguard.doctor;

import com.google.common.base.Joiner;
import io.hmsguard.config.Values;
import io.hmsguard.files.Failures;
import io.hmsguard.files.Hadoop;
import io.hmsguard.metastore.BoundedReads;
import io.hmsguard.metastore.Catalogue;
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
    private final Scope scope;
    private final Instant start;
    private final Consumer<String> progress;
    private final List<Finding> findings = new ArrayList<>();

    /** The user is named again whenever the connection has to be replaced. */
    public Doctor(MetastoreClient metastore, String user, Scope scope, InstantSource clock, Consumer<String> progress) {
        this.metastore = metastore;
        this.user = user;
        this.scope = scope;
        this.start = clock.instant();
        this.progress = progress;
    }

    /** For one use. */
    public Report examine(Hadoop hadoop) throws IOException {
        List<TableName> tables = listTables();
        long partitions = 0;
        int done = 0;
        boolean connected = true;
        try (Storage storage = new Storage(hadoop)) {
            while (connected && done < tables.size()) {
                TableName table = tables.get(done++);
                String step = "[" + Values.format(done) + "/" + Values.format(tables.size()) + "] " + table;
                progress.accept(step);
                Notes notes = new Notes(table.toString(), findings::add);
                Examination examination = new Examination(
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
        return new Report(start, done, partitions, findings, connected, List.of());
    }

    private List<TableName> listTables() throws IOException {
        Catalogue catalogue = new Catalogue(metastore);
        List<TableName> tables = new ArrayList<>();
        for (String database :
                catalogue.databases().stream().filter(scope::mayCover).toList()) {
            try {
                catalogue.tables(database).stream()
                        .map(table -> new TableName(TableName.DEFAULT_CATALOG, database, table))
                        .filter(scope::covers)
                        .forEach(tables::add);
            } catch (IOException e) {
                if (!recover(new Notes(database + ".*", findings::add), e)) {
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

    /** Notes the failure, and returns whether there still is a metastore to go on with. */
    private boolean recover(Notes notes, Exception failure) {
        notes.add(
                Fault.NOT_EXAMINED,
                "It could not be examined to the end: " + Failures.describe(failure),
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
