package io.hmsguard.sandbox;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes SeaweedFS through its filer, which is much quicker than S3A. */
public final class FilerFiles {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port;

    public FilerFiles(SeaweedFS store) {
        port = store.filerPort();
    }

    /** Writes a few bytes at each of the {@code s3a://} URLs. A store that has just started may refuse at first. */
    public void write(List<String> urls) {
        await().pollDelay(Duration.ZERO)
                .pollInSameThread()
                .atMost(Duration.ofMinutes(5))
                .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                .untilAsserted(() -> urls.parallelStream()
                        .forEach(url -> send("PUT", url.substring("s3a://".length()), null, "data")));
    }

    public void deleteBucket(String name) {
        send("DELETE", name, "recursive=true", "");
    }

    private void send(String method, String path, @Nullable String query, String body) {
        try {
            HttpResponse<String> reply = http.send(
                    HttpRequest.newBuilder(new URI("http", null, "127.0.0.1", port, "/buckets/" + path, query, null))
                            .method(method, HttpRequest.BodyPublishers.ofString(body))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            if (reply.statusCode() >= 300) {
                throw new IOException(method + " " + path + ": " + reply.statusCode() + " " + reply.body());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (URISyntaxException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
