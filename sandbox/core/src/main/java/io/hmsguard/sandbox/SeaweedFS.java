package io.hmsguard.sandbox;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A real S3 store on loopback, with one bucket. It checks each request's signature. */
public final class SeaweedFS implements AutoCloseable {
    public static final String PROGRAM = "weed";
    public static final String BUCKET = "lake";
    public static final String ACCESS_KEY = "sandbox-access-key";
    public static final String SECRET_KEY = "sandbox-secret-key";

    /** With the same secret, this key may only read and list. */
    public static final String READER_ACCESS_KEY = "sandbox-reader-key";

    private final Scratch scratch = Scratch.create("seaweedfs");
    private final Set<Integer> taken = new HashSet<>();
    private final int port = newPort();
    private final int filerPort = newPort();
    private final Child child;

    public SeaweedFS(Path program) throws IOException {
        Path identities = Files.writeString(
                scratch.path().resolve("s3.json"), """
                {"identities": [
                  {"name": "writer", "actions": ["Admin", "Read", "List", "Write"],
                   "credentials": [{"accessKey": "%1$s", "secretKey": "%2$s"}]},
                  {"name": "reader", "actions": ["Read", "List"],
                   "credentials": [{"accessKey": "%3$s", "secretKey": "%2$s"}]}]}
                """.formatted(ACCESS_KEY, SECRET_KEY, READER_ACCESS_KEY));
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "-logdir=" + scratch.path(),
                "server",
                "-dir=" + scratch.path(),
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-master.port=" + newPort(),
                "-volume.port=" + newPort(),
                "-volume.max=100",
                "-volume.minFreeSpace=0",
                "-filer.port=" + filerPort,
                "-filer.localSocket=" + scratch.path().resolve("filer.sock"),
                "-s3",
                "-s3.port=" + port,
                "-s3.port.iceberg=0",
                "-s3.localSocket=" + scratch.path().resolve("s3.sock"),
                "-s3.config=" + identities));
        for (String part : List.of("master", "volume", "filer", "s3")) {
            command.add("-" + part + ".port.grpc=" + newPort());
        }
        child = Child.start(
                        new ProcessBuilder(command).directory(scratch.path().toFile()),
                        scratch.path().resolve("seaweedfs.log"))
                .awaitPort(filerPort)
                .awaitPort(port);
        createBucket(BUCKET);
    }

    private int newPort() throws IOException {
        int free = Loopback.freePort();
        return taken.add(free) ? free : newPort();
    }

    /** A bucket is a folder of the filer, whose own port asks for no signature. */
    public void createBucket(String name) {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + filerPort + "/buckets/" + name + "/"))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .until(() -> http.send(request, HttpResponse.BodyHandlers.discarding())
                                .statusCode()
                        == 201);
    }

    int filerPort() {
        return filerPort;
    }

    public int port() {
        return port;
    }

    /** The URL of a path, which starts with a slash, in the bucket. */
    public String url(String path) {
        return "s3a://" + BUCKET + path;
    }

    /** What core-site.xml needs, for a guard, a metastore or an engine. The caller may change the map. */
    public Map<String, String> hadoopSettings() {
        return hadoopSettings(port);
    }

    /** The same, through something on another loopback port that stands before the store. */
    public static Map<String, String> hadoopSettings(int port) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("fs.s3a.endpoint", "http://127.0.0.1:" + port);
        settings.put("fs.s3a.endpoint.region", "us-east-1");
        settings.put("fs.s3a.path.style.access", "true");
        settings.put("fs.s3a.access.key", ACCESS_KEY);
        settings.put("fs.s3a.secret.key", SECRET_KEY);
        settings.put("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
        return settings;
    }

    /** Returns a new folder for {@code hadoop.conf-dir} that holds these settings. */
    public Path confDir(Map<String, String> settings) throws IOException {
        Path folder = Files.createTempDirectory(scratch.path(), "conf");
        SiteFile.write(folder.resolve("core-site.xml"), settings);
        return folder;
    }

    public Child child() {
        return child;
    }

    @Override
    public void close() throws IOException {
        child.kill(); // nothing in it is worth an orderly shutdown
        scratch.close();
    }
}
