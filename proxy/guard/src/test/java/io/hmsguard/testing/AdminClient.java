package io.hmsguard.testing;

import static io.hmsguard.testing.Conditions.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** A guard's admin port, as a script sees it. Headers are names and values in turn. */
public record AdminClient(String url) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public HttpResponse<String> get(String path, String... headers) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url + path)), headers);
    }

    public HttpResponse<String> post(String path, String body, String... headers)
            throws IOException, InterruptedException {
        return send(
                HttpRequest.newBuilder(URI.create(url + path)).POST(HttpRequest.BodyPublishers.ofString(body)),
                headers);
    }

    public HttpResponse<String> delete(String path, String... headers) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url + path)).DELETE(), headers);
    }

    /** Newest first. The query is empty, or starts with a question mark. */
    public List<JsonNode> changes(String query) throws IOException, InterruptedException {
        return json("/api/v1/changes" + query).get("changes").valueStream().toList();
    }

    private static HttpResponse<String> send(HttpRequest.Builder request, String... headers)
            throws IOException, InterruptedException {
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    public JsonNode json(String path) throws IOException, InterruptedException {
        HttpResponse<String> response = get(path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return new JsonMapper().readTree(response.body());
    }

    /** Newest first. */
    public List<JsonNode> incidents() throws IOException, InterruptedException {
        return json("/api/v1/incidents?limit=1000")
                .get("incidents")
                .valueStream()
                .toList();
    }

    public List<JsonNode> awaitIncidents(int count) {
        AtomicReference<List<JsonNode>> found = new AtomicReference<>();
        eventually(() -> {
            found.set(incidents());
            assertThat(found.get()).hasSize(count);
        });
        return found.get();
    }

    /** The sum of the series whose name and labels, after {@code hms_guard_}, start like this. */
    public double metric(String start, String... headers) throws IOException, InterruptedException {
        List<String> lines = get("/metrics", headers)
                .body()
                .lines()
                .filter(line -> line.startsWith("hms_guard_" + start))
                .toList();
        assertThat(lines).as("series " + start).isNotEmpty();
        return lines.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    public void awaitMetric(String start, double value) {
        eventually(() -> assertThat(metric(start)).as(start).isEqualTo(value));
    }
}
