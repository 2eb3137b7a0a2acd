package io.hmsguard.cli;

import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What someone who has only the tarball reads, and types. */
class ReleaseReadmeIT {
    private static final String SERVE = " serve --metastore thrift://HOST:9083 ";

    @TempDir
    static Path release;

    @BeforeAll
    static void unpack() throws IOException {
        Tarball.unpackInto(release);
    }

    private static List<String> matches(String pattern, Path page) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(page))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @Test
    void itsCommandsWorkAsTyped() throws Exception {
        List<String> commands = matches("(?s)```sh\n(.*?)```", release.resolve("README.md")).stream()
                .flatMap(String::lines)
                .toList();

        for (String command : commands) {
            if (command.contains(SERVE)) {
                assertServes(command);
            } else {
                Finished run = Finished.run("", "bash", "-c", "cd \"$0\" && " + command, release);
                assertThat(run.status()).as(command + "\n" + run.output()).isZero();
            }
        }
        assertThat(commands).hasSizeGreaterThan(1).anyMatch(command -> command.contains(SERVE));
    }

    /** With this test's own metastore and ports. */
    private static void assertServes(String command) throws Exception {
        List<String> halves = Splitter.on(SERVE).splitToList(command);
        try (ScriptedMetastore metastore = new ScriptedMetastore(Metastores.TEN);
                GuardProcess guard = GuardProcess.startFrom(
                        release.resolve(halves.get(0)),
                        System.getProperty("java.home"),
                        release,
                        metastore.port(),
                        halves.get(1).split(" ", -1));
                Client client = Client.connect(guard.port())) {
            assertThat(client.api().get_partitions(DB, "ten", ALL)).hasSize(10);
        }
    }

    @Test
    void everyLinkLeadsToAFileAndAHeadingInTheTarball() throws IOException {
        List<Path> pages;
        try (Stream<Path> files = Files.walk(release)) {
            pages = files.filter(file -> file.toString().endsWith(".md")).toList();
        }
        assertThat(pages).hasSizeGreaterThan(10);

        for (Path page : pages) {
            for (String link : matches("]\\((?!https?:)([^)\\s]+)\\)", page)) {
                List<String> parts = Splitter.on('#').splitToList(link);
                Path target = parts.get(0).isEmpty() ? page : page.resolveSibling(parts.get(0));
                String description = link + " in " + release.relativize(page);
                assertThat(target.normalize()).as(description).exists().startsWith(release);
                if (parts.size() > 1) {
                    assertThat(matches("(?m)^#+ (.*)", target))
                            .as(description)
                            .map(heading -> heading.toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .replace(' ', '-'))
                            .contains(parts.get(1));
                }
            }
        }
    }
}
