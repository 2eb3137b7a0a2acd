package io.hmsguard.freshness;

import static io.hmsguard.testing.SharedHdfs.at;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.SharedHdfs;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** Files by URL, on HDFS or the local disk. */
final class Disk {
    private Disk() {}

    static FileSystem of(String url) throws IOException {
        return url.startsWith("hdfs:")
                ? SharedHdfs.files()
                : FileSystem.getLocal(new Configuration()).getRaw();
    }

    static void write(String url, String text) throws IOException {
        try (OutputStream out = of(url).create(at(url), true)) {
            out.write(text.getBytes(UTF_8));
        }
    }

    /** As Flume does. */
    static String roll(String url) throws IOException {
        write(url + ".tmp", "data");
        assertThat(of(url).rename(at(url + ".tmp"), at(url))).isTrue();
        return url;
    }

    static void backdate(String url) throws IOException {
        of(url).setTimes(at(url), Instant.now().minus(Duration.ofDays(3)).toEpochMilli(), -1);
    }
}
