package io.hmsguard.cli;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.hmsguard.sandbox.Child;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.Coordinator;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.sandbox.SeaweedFS;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.SharedS3;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's S3 page from the unpacked tarball, with only the addresses and the keys replaced. */
class S3PageIT {
    private static final Pattern FILE =
            Pattern.compile("(?s)`([\\w/-]+\\.(?:xml|yaml|avsc))`[^`]*:\n\n```(?:xml|yaml|json)\n(.*?)```");
    private static final Pattern COMMANDS = Pattern.compile("(?s)```(?:console|sh)\n(.*?)```");

    @TempDir
    Path release;

    @TempDir
    Path work;

    private final List<String> statements = new CopyOnWriteArrayList<>();

    @Test
    void itWorksAsWritten() throws Exception {
        SeaweedFS store = SharedS3.get();
        Tarball.unpackInto(release);
        String page = Files.readString(release.resolve("docs/s3.md"));
        Iterator<String> blocks =
                COMMANDS.matcher(page).results().map(block -> block.group(1)).iterator();
        int port = Loopback.freePort();
        int adminPort = Loopback.freePort();
        try (Coordinator impala = new Coordinator(0, (sql, options) -> () -> statements.add(sql))) {
            writeFiles(
                    page,
                    Map.of(
                            "https://store.example.com",
                            "http://127.0.0.1:" + store.port(),
                            "ACCESS_KEY",
                            SeaweedFS.ACCESS_KEY,
                            "SECRET_KEY",
                            SeaweedFS.SECRET_KEY,
                            "thrift://hms:9083",
                            Loopback.uri(Metastores.onS3().port()),
                            "thrift://impala:21050",
                            Loopback.uri(impala.port())));
            Files.writeString(
                    work.resolve("settings.yaml"),
                    "listen: 127.0.0.1:%d%nadmin: {listen: '127.0.0.1:%d'}%n".formatted(port, adminPort),
                    StandardOpenOption.APPEND);
            SharedS3.write("s3a://lake/clicks/day=2026-03-01/a.avro", "rows");

            assertSession(blocks.next());

            try (Child guard = start("exec " + blocks.next()).awaitPort(port).awaitPort(adminPort);
                    Client engine = Client.connect(port)) {
                eventually(() -> assertThat(inlined(engine)).contains("Click").doesNotContain("referrer"));

                SharedS3.write("s3a://lake/clicks/day=2026-03-02/a.avro", "rows");
                eventually(() -> assertThat(statements)
                        .anyMatch(sql -> sql.startsWith("REFRESH") && sql.contains("'2026-03-02'")));
                assertThat(engine.api().get_partition_names("web", "clicks", ALL))
                        .containsExactly("day=2026-03-01", "day=2026-03-02");
                AdminClient dashboard = new AdminClient("http://127.0.0.1:" + adminPort);
                eventually(() -> assertThat(dashboard.get("/freshness").body()).contains("2026-03-02"));

                assertSession(blocks.next());

                eventually(() -> assertThat(inlined(engine)).contains("referrer"));
                assertThat(guard.log()).doesNotContain("WARN", "ERROR", "Exception", SeaweedFS.SECRET_KEY);
            }
        }
        assertThat(blocks).isExhausted();
    }

    private void writeFiles(String page, Map<String, String> replacements) throws IOException {
        for (MatchResult file : FILE.matcher(page).results().toList()) {
            String text = file.group(2);
            for (Map.Entry<String, String> replacement : replacements.entrySet()) {
                text = text.replace(replacement.getKey(), replacement.getValue());
            }
            Path path = work.resolve(file.group(1));
            Files.createDirectories(path.getParent());
            Files.writeString(path, text);
        }
        // Without an endpoint, S3A would ask Amazon.
        assertThat(work.resolve("conf/core-site.xml"))
                .content()
                .contains("<name>fs.s3a.endpoint</name><value>http://127.0.0.1:");
        assertThat(work.resolve("settings.yaml")).content().contains("conf-dir: conf");
    }

    /** Runs each command, and looks for the lines that the page shows below it. */
    private void assertSession(String block) throws IOException {
        for (String entry : Splitter.onPattern("(?m)^\\$ ").omitEmptyStrings().split(block)) {
            List<String> lines =
                    entry.lines().filter(line -> !line.equals("...")).toList();
            try (Child command = start(lines.get(0))) {
                assertThat(command.process().onExit().join().exitValue())
                        .as(command.log())
                        .isZero();
                assertThat(command.log().lines()).containsSubsequence(lines.subList(1, lines.size()));
                assertThat(command.log()).doesNotContain("WARN", "Exception");
            }
        }
    }

    private Child start(String command) throws IOException {
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", command).directory(work.toFile());
        shell.environment().put("PATH", release.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        shell.environment().keySet().removeAll(List.of("HMS_GUARD_CLASSPATH", "HADOOP_CONF_DIR"));
        return Child.start(shell, Files.createTempFile(work, "command", ".log"));
    }

    private static String inlined(Client engine) throws TException {
        return engine.api()
                .get_table_req(new GetTableRequest("web", "clicks"))
                .getTable()
                .getParameters()
                .getOrDefault(LITERAL_KEY, "");
    }
}
