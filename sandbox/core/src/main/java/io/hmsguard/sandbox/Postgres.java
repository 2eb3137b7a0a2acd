package io.hmsguard.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A throwaway PostgreSQL server on loopback: it trusts every connection and never syncs. */
public final class Postgres implements Database {
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private final Path programs;
    private final Scratch scratch = Scratch.create("postgres");
    private final int port = Loopback.freePort();
    private final AtomicInteger schemas = new AtomicInteger();

    private Postgres(Path programs) throws IOException {
        this.programs = programs;
    }

    /** The folder that PG_BIN names, or else Debian's newest. */
    public static Optional<Path> findPrograms() throws IOException {
        String chosen = System.getenv("PG_BIN");
        Path debian = Path.of("/usr/lib/postgresql");
        if (chosen != null || !Files.isDirectory(debian)) {
            return Optional.ofNullable(chosen).map(Path::of);
        }
        try (Stream<Path> versions = Files.list(debian)) {
            return versions.map(version -> version.resolve("bin"))
                    .filter(bin -> Files.exists(bin.resolve("initdb")))
                    .max(Comparator.naturalOrder());
        }
    }

    public static Postgres startEmpty() throws IOException {
        Postgres postgres = new Postgres(findPrograms()
                .orElseThrow(() -> new IOException("no PostgreSQL server found: install one, or set PG_BIN")));
        postgres.create();
        postgres.boot();
        return postgres;
    }

    /** With a metastore's tables. */
    public static Postgres start() throws IOException, SQLException {
        Postgres postgres = startEmpty();
        try (Connection connection = postgres.open();
                Statement statement = connection.createStatement()) {
            statement.execute(Database.officialSchema("postgres"));
        }
        return postgres;
    }

    private void create() throws IOException {
        if (ROOT) {
            var users = scratch.path().getFileSystem().getUserPrincipalLookupService();
            Files.setOwner(scratch.path(), users.lookupPrincipalByName("postgres"));
        }
        run("initdb", "-U", "hive", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync");
        Leftovers.add(this);
    }

    /** Also after {@link #kill}, on the same port and with all that was committed. */
    public void boot() throws IOException {
        String options = "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories="
                + " -c shared_buffers=512MB -c max_wal_size=2GB -c fsync=off -c full_page_writes=off"
                + " -c wal_level=minimal -c max_wal_senders=0";
        run("pg_ctl", "-l", scratch.path().resolve("log").toString(), "-w", "-o", options, "start");
    }

    @Override
    public Map<String, String> connectionSettings() {
        return Map.of(
                "javax.jdo.option.ConnectionURL", url(),
                "javax.jdo.option.ConnectionDriverName", "org.postgresql.Driver",
                "javax.jdo.option.ConnectionUserName", "hive");
    }

    @Override
    public void seed(SampleTable table, Path warehouse) throws SQLException {
        seed(List.of(table), warehouse);
    }

    public void seed(List<SampleTable> tables, Path warehouse) throws SQLException {
        try (Connection connection = open();
                Statement statement = connection.createStatement()) {
            statement.execute("SET session_replication_role = replica"); // skips foreign-key checks
            connection.setAutoCommit(false);
            for (SampleTable table : tables) {
                new BulkSeeder(connection, table, warehouse).seed();
            }
            connection.setAutoCommit(true);
            // Plan as in a real warehouse. Seeing few tables, the planner reads all their partitions to count one's.
            statement.execute("ALTER TABLE \"PARTITIONS\" ALTER \"TBL_ID\" SET (n_distinct = 2000)");
            statement.execute("VACUUM (ANALYZE)");
        }
    }

    /** Runs SQL in which back quotes stand for double quotes, and foreign keys are not checked. */
    public void execute(String sql) throws SQLException {
        try (Connection connection = open();
                Statement statement = connection.createStatement()) {
            statement.execute("SET session_replication_role = replica");
            statement.execute(sql.replace('`', '"'));
        }
    }

    /** Stops it as a crash would. */
    public void kill() throws IOException {
        run("pg_ctl", "-w", "-m", "immediate", "stop");
    }

    /** Makes an empty schema, and returns the key of a guard's settings that leads to it. */
    public String newGuardDatabase() throws SQLException {
        String schema = "fleet_" + schemas.incrementAndGet();
        try (Connection connection = open();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE SCHEMA " + schema);
        }
        return "database: {url: '" + url() + "?currentSchema=" + schema + "', user: hive}\n";
    }

    public int port() {
        return port;
    }

    private String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    private Connection open() throws SQLException {
        return DriverManager.getConnection(url() + "?reWriteBatchedInserts=true", "hive", "");
    }

    private void run(String program, String... args) throws IOException {
        // PostgreSQL refuses to run as root.
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.addAll(List.of(
                programs.resolve(program).toString(), "-D", scratch.path().toString()));
        command.addAll(List.of(args));
        Process process = new ProcessBuilder(command)
                .directory(scratch.path().toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + " failed:\n" + output);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (Files.exists(scratch.path().resolve("postmaster.pid"))) {
            kill();
        }
        scratch.close();
        Leftovers.remove(this);
    }
}
