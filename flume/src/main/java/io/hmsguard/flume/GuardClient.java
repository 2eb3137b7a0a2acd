package io.hmsguard.flume;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Posts rolled paths to a guard's admin port. */
final class GuardClient implements RollQueue.Receiver {
    private static final String USAGE = "write -javaagent:hms-guard-flume.jar=url=http://GUARD:9085[,token-file=FILE]";
    private static final int TIMEOUT_MILLIS = 10_000;

    private final URL rolls;
    private final @Nullable Path tokenFile;

    private GuardClient(URL rolls, @Nullable Path tokenFile) {
        this.rolls = rolls;
        this.tokenFile = tokenFile;
    }

    /** An error does not quote the arguments, in case someone has put a token there. */
    static GuardClient fromArguments(String arguments) throws IOException {
        String url = "";
        Path tokenFile = null;
        for (String argument : arguments.trim().split("\\s*,\\s*", -1)) {
            if (argument.matches("(url=)?https?://[^@?]+")) {
                url = argument.replaceFirst("^url=", "").replaceFirst("(/api/v1/rolls)?/*$", "");
            } else if (argument.startsWith("token-file=")) {
                tokenFile = Paths.get(argument.substring("token-file=".length()));
            } else {
                throw new IOException("the agent's arguments are not understood; " + USAGE);
            }
        }
        if (url.isEmpty()) {
            throw new IOException("the guard's URL is missing; " + USAGE);
        }
        return new GuardClient(new URL(url + "/api/v1/rolls"), tokenFile);
    }

    @Override
    public void send(List<String> paths) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) rolls.openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setRequestProperty("Accept", "application/json");
        if (tokenFile != null) {
            connection.setRequestProperty("Authorization", "Bearer " + token(tokenFile));
        }
        try {
            try (OutputStream body = connection.getOutputStream()) {
                body.write(json(paths).getBytes(UTF_8));
            }
            int status = connection.getResponseCode();
            if (status != HttpURLConnection.HTTP_OK) {
                throw new IOException(rolls + " answered with status " + status
                        + (status == HttpURLConnection.HTTP_UNAUTHORIZED ? "; check token-file" : ""));
            }
        } finally {
            connection.disconnect();
        }
    }

    /** The token is read each time, so that a new one needs no restart of Flume. */
    private static String token(Path file) throws IOException {
        if (!Files.isReadable(file)) {
            throw new IOException("cannot read the token-file " + file);
        }
        return new String(Files.readAllBytes(file), UTF_8).replaceAll("\\P{Graph}", "");
    }

    /** The JSON is written by hand, since a library would be most of this jar. */
    static String json(List<String> paths) {
        StringJoiner list = new StringJoiner("\",\"", "{\"paths\":[\"", "\"]}");
        for (String path : paths) {
            list.add(path.chars()
                    .mapToObj(c ->
                            c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", c) : String.valueOf((char) c))
                    .collect(Collectors.joining()));
        }
        return list.toString();
    }

    @Override
    public String toString() {
        return rolls.toString();
    }
}
