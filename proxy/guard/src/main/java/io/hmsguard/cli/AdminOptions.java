package io.hmsguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.TlsSettings;
import io.hmsguard.settings.Settings;
import io.hmsguard.store.AdminToken;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that ask a running guard, and the requests to its admin port. */
final class AdminOptions {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @Mixin
    CommonOptions common;

    @Option(
            names = "--admin",
            paramLabel = "URL",
            converter = Converters.AdminUrl.class,
            description =
                    "The guard's admin port, as a URL or HOST:PORT (default: that of the guard on this state folder).")
    @Nullable
    URI url;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "The admin token (default: admin.token-file, or admin.token in the state folder).")
    @Nullable
    Path tokenFile;

    private @Nullable HttpClient http;

    /** Leaves out the parameters whose values are empty. */
    static String withQuery(String path, Map<String, String> parameters) {
        return parameters.entrySet().stream()
                .filter(parameter -> !parameter.getValue().isEmpty())
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                .collect(Collectors.joining("&", path + "?", ""));
    }

    JsonNode get(String path) throws ConfigException, IOException, InterruptedException {
        return send("GET", path, "");
    }

    JsonNode send(String method, String path, String body) throws ConfigException, IOException, InterruptedException {
        Settings settings = common.offlineSettings();
        String base =
                (url != null ? url : AdminLocation.find(settings)).toString().replaceFirst("/+$", "");
        Path token = tokenFile != null ? tokenFile : AdminToken.file(settings);
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        boolean hasToken = tokenFile != null || Files.isReadable(token);
        if (hasToken) {
            request.header("Authorization", "Bearer " + AdminToken.read(token));
        }
        HttpResponse<String> response = exchange(settings, request.build(), base);
        if (response.statusCode() == HttpStatus.UNAUTHORIZED.getCode()) {
            throw new IOException((hasToken
                            ? "the guard at " + base + " does not take the token in " + token
                            : "this needs the admin token, and " + token + " cannot be read")
                    + ". Run this as the guard's user with its --config or --state-dir, or pass --token-file");
        }
        JsonNode json;
        try {
            json = new JsonMapper().readTree(response.body());
        } catch (JsonProcessingException e) {
            throw new IOException(
                    base + " answers with HTTP status " + response.statusCode()
                            + ", and not as a guard does. Check --admin",
                    e);
        }
        if (response.statusCode() / 100 != 2) {
            throw new IOException(
                    json.path("error").asText(base + " answers with HTTP status " + response.statusCode()));
        }
        return json;
    }

    private HttpResponse<String> exchange(Settings settings, HttpRequest request, String base)
            throws IOException, InterruptedException {
        if (http == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
            TlsSettings tls = settings.admin().tls();
            http = (tls != null && url == null ? builder.sslContext(OwnCertificate.context(tls)) : builder).build();
        }
        try {
            return http.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new IOException(
                    "no guard answers at " + base + " ("
                            + Objects.requireNonNullElse(e.getMessage(), "connection refused")
                            + "). Start it, or pass its --config, --state-dir or --admin",
                    e);
        }
    }
}
