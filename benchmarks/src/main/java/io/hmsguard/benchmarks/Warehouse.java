package io.hmsguard.benchmarks;

import com.google.common.collect.Lists;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.Postgres;
import io.hmsguard.sandbox.SampleTable;
import io.hmsguard.sandbox.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.thrift.TException;

/** PostgreSQL seeded with some tables, and a scratch folder, for one benchmark. */
final class Warehouse implements AutoCloseable {
    static final SampleTable LARGE = SampleTable.of("large", 80, 2500);

    private final Scratch scratch = Scratch.create("benchmark");
    private final Postgres postgres;

    Warehouse(SampleTable... tables) throws IOException, SQLException {
        postgres = Postgres.start();
        Report.progress(String.format(
                Locale.ROOT,
                "seeding %,d partitions",
                Stream.of(tables).mapToInt(SampleTable::partitions).sum()));
        postgres.seed(List.of(tables), scratch.path());
    }

    Metastore startMetastore(Map<String, String> settings, String... javaOptions) throws IOException {
        Report.progress("starting a metastore with a 1 GB heap");
        return Metastore.start(postgres, Lists.asList("-Xmx1g", "-XX:+UseG1GC", javaOptions), settings);
    }

    Postgres postgres() {
        return postgres;
    }

    Path folder() {
        return scratch.path();
    }

    /** Seeding does not make it. */
    Path folderOf(SampleTable table) {
        return Path.of(URI.create(table.location(scratch.path())));
    }

    Path newFolder() throws IOException {
        return Files.createTempDirectory(scratch.path(), "run");
    }

    /** Asks for all of a table's partitions, and fails unless that is refused with these words. */
    static void expectRefusal(Client client, SampleTable table, String words) throws TException {
        try {
            client.api().get_partitions(table.database(), table.name(), (short) -1);
        } catch (MetaException refusal) {
            if (String.valueOf(refusal.getMessage()).contains(words)) {
                return;
            }
            throw refusal;
        }
        throw new IllegalStateException("the listing was served");
    }

    @Override
    public void close() throws IOException {
        postgres.close();
        scratch.close();
    }
}
