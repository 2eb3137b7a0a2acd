package io.hmsguard.files;

import io.hmsguard.config.Values;
import io.hmsguard.warehouse.Location;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Reads a small file over HTTP. It follows redirects itself, so that each one is checked against the roots first. */
final class HttpFiles {
    private static final int MAX_REDIRECTS = 5;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** Java's own client, which engines use, follows no 308, and no redirect to another scheme. */
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307);

    private HttpFiles() {}

    /** The stamp is the file's final URL and its ETag. */
    static Optional<SmallFiles.Content> readIfChanged(Location file, AllowedRoots roots, String stamp, int maxBytes)
            throws IOException {
        Location place = file;
        for (int step = 0; step <= MAX_REDIRECTS; step++) {
            URL url = new URL(place.server() + place.path() + place.query());
            HttpURLConnection connection = (HttpURLConnection) url.openConnection();
            try {
                String stampPrefix = place + " ";
                int status =
                        ask(connection, stamp.startsWith(stampPrefix) ? stamp.substring(stampPrefix.length()) : "");
                String target = connection.getHeaderField("Location");
                if (REDIRECTS.contains(status) && target != null) {
                    place = Location.parse(new URL(url, target).toString())
                            .filter(next -> next.isHttp() && roots.cover(next))
                            .orElseThrow(AllowedRoots.OutsideException::new);
                    if (!place.scheme().equals(file.scheme())) {
                        throw new IOException("it redirects to " + place.scheme() + ", where engines do not follow");
                    }
                } else if (status == HttpURLConnection.HTTP_NOT_MODIFIED && !stamp.isEmpty()) {
                    return Optional.empty();
                } else if (status == HttpURLConnection.HTTP_OK) {
                    String tag = connection.getHeaderField("ETag");
                    return Optional.of(
                            new SmallFiles.Content(body(connection, maxBytes), tag == null ? "" : stampPrefix + tag));
                } else if (status == HttpURLConnection.HTTP_NOT_FOUND) {
                    throw new FileNotFoundException(file.toString());
                } else {
                    throw new IOException("the server answered with status " + status);
                }
            } finally {
                connection.disconnect();
            }
        }
        throw new IOException("it redirects more than " + MAX_REDIRECTS + " times");
    }

    private static int ask(HttpURLConnection connection, String tag) throws IOException {
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout((int) TIMEOUT.toMillis());
        connection.setReadTimeout((int) TIMEOUT.toMillis());
        if (!tag.isEmpty()) {
            connection.setRequestProperty("If-None-Match", tag);
        }
        return connection.getResponseCode();
    }

    private static byte[] body(HttpURLConnection connection, int maxBytes) throws IOException {
        long start = System.nanoTime();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] chunk = new byte[8192];
        InputStream in = connection.getInputStream();
        for (int count = in.read(chunk); count >= 0 && body.size() <= maxBytes; count = in.read(chunk)) {
            body.write(chunk, 0, Math.min(count, maxBytes + 1 - body.size()));
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw new SocketTimeoutException("the download took more than " + Values.format(TIMEOUT));
            }
        }
        return body.toByteArray();
    }
}
