package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Checkout;
import io.hmsguard.testing.Finished;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The release as users get it. */
final class Tarball {
    private Tarball() {}

    static Path file() throws IOException {
        try (DirectoryStream<Path> tarballs =
                Files.newDirectoryStream(Checkout.root().resolve("proxy/target"), "hms-guard-*.tar.gz")) {
            return tarballs.iterator().next();
        }
    }

    static void unpackInto(Path folder) throws IOException {
        Finished tar = Finished.run("", "tar", "-xzf", file(), "-C", folder, "--strip-components=1");
        assertThat(tar.status()).as(tar.output()).isZero();
    }
}
