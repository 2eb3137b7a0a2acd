package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
    @Test
    void aPolicyThatTheSettingsAlsoNameIsReportedOnce(@TempDir Path folder) throws IOException {
        Path settings = Files.writeString(
                folder.resolve("settings.yaml"), "metastore: {uris: 'thrift://127.0.0.1:9083'}\npolicy: policy.yaml");
        Path policy = Files.writeString(folder.resolve("policy.yaml"), "version: 1");
        assertThat(Invocation.of("check", settings, policy).out().lines())
                .containsExactly(settings + ": ok", policy + ": ok");

        Files.writeString(policy, "version: 2");
        Invocation broken = Invocation.of("check", folder.resolve("./policy.yaml"), settings);
        assertThat(broken.out()).containsOnlyOnce("this guard reads version 1");
        assertThat(broken.status()).isEqualTo(Main.ANSWER_IS_NO);
    }
}
