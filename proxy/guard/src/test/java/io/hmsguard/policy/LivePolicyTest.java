package io.hmsguard.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.cli.Features;
import io.hmsguard.partition.PartitionPolicy;
import io.hmsguard.policy.LivePolicy.Reload;
import io.hmsguard.testing.CapturedLog;
import io.hmsguard.testing.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LivePolicyTest {
    private final List<Reload> reloads = new ArrayList<>();
    private Path file;
    private LivePolicy policy;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        file = write(folder.resolve("policy.yaml"), "10");
        policy = new LivePolicy(file, Features.POLICY_READER, root -> {}, new ManualClock(), reloads::add);
    }

    private static Path write(Path path, String limit) throws IOException {
        return Files.writeString(path, "version: 1\npartitions:\n  max-partitions: " + limit);
    }

    private long limitAfterPolls(int polls) {
        for (int i = 0; i < polls; i++) {
            policy.poll();
        }
        return policy.current().section(PartitionPolicy.class).defaults().maxPartitions();
    }

    @Test
    void theValidFirstHalfOfAnEditIsNeverInForce() throws Exception {
        write(file, "2");
        assertThat(limitAfterPolls(1)).isEqualTo(10);
        write(file, "2000");

        assertThat(limitAfterPolls(5)).isEqualTo(2000);
        assertThat(reloads).containsExactly(Reload.APPLIED);
    }

    @Test
    void aBrokenEmptyOrMissingFileLeavesTheLastGoodPolicyAndSaysSoOnce() throws Exception {
        try (CapturedLog log = new CapturedLog()) {
            write(file, "20\n  over-limit: pase");
            assertThat(limitAfterPolls(5)).isEqualTo(10);
            assertThat(log.text())
                    .containsOnlyOnce("last good policy stays in force")
                    .contains("policy.yaml:4");
        }
        Files.writeString(file, "");
        assertThat(limitAfterPolls(2)).isEqualTo(10);
        Files.delete(file);
        assertThat(limitAfterPolls(2)).isEqualTo(10);
        assertThat(policy.status().problems()).singleElement().asString().contains("no such file");

        write(file, "10");
        assertThat(limitAfterPolls(2)).isEqualTo(10);
        assertThat(policy.status().problems()).isEmpty();
        assertThat(reloads).containsExactly(Reload.REJECTED, Reload.REJECTED, Reload.REJECTED, Reload.APPLIED);
    }

    @Test
    void aSwappedLinkIsSeenEvenWithTheSameSizeAndTime() throws Exception {
        Path other =
                Files.setLastModifiedTime(write(file.resolveSibling("other"), "30"), Files.getLastModifiedTime(file));
        Files.move(Files.createSymbolicLink(file.resolveSibling("link"), other), file, StandardCopyOption.ATOMIC_MOVE);

        assertThat(limitAfterPolls(2)).isEqualTo(30);
    }

    /** The file is a link through the link "..data", and only that one changes. */
    @Test
    void anUpdateOfAConfigMapIsSeen() throws Exception {
        Files.delete(file);
        Files.createSymbolicLink(file, Path.of("..data").resolve(file.getFileName()));
        for (int limit : List.of(30, 40)) {
            Path version = Files.createDirectory(file.resolveSibling(".." + limit));
            write(version.resolve(file.getFileName()), Integer.toString(limit));
            Path next = Files.createSymbolicLink(file.resolveSibling("..data_tmp"), version.getFileName());
            Files.move(next, file.resolveSibling("..data"), StandardCopyOption.ATOMIC_MOVE);

            assertThat(limitAfterPolls(2)).isEqualTo(limit);
        }
    }
}
