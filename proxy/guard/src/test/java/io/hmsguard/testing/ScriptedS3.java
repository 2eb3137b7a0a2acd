package io.hmsguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.hmsguard.sandbox.Loopback;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * Just enough of S3 to be the stores that SeaweedFS is not. It ignores {@code If-None-Match}, checks no signature, and
 * dates every object in the same second. A written object keeps no content.
 */
public final class ScriptedS3 implements AutoCloseable {
    /** An error's message, in which a real store may quote the signed request. */
    public static final String MESSAGE = "the-token-of-the-request";

    /** The objects of any bucket, by key. */
    public final NavigableMap<String, String> objects = new ConcurrentSkipListMap<>();

    public final List<String> methods = new CopyOnWriteArrayList<>();

    private final HttpServer server = HttpServer.create(Loopback.address(0), 0);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile ToIntFunction<HttpExchange> failure = request -> 0;
    private volatile String code = "";

    public ScriptedS3() throws IOException {
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    /** The function gives a request's error status, or 0 to let it pass. */
    public void fail(String code, ToIntFunction<HttpExchange> failure) {
        this.code = code;
        this.failure = failure;
    }

    private void serve(HttpExchange request) throws IOException {
        try (request) {
            request.getRequestBody().readAllBytes();
            String method = request.getRequestMethod();
            String key = request.getRequestURI().getPath().replaceFirst("/[^/]*/?", "");
            methods.add(method);
            int status = failure.applyAsInt(request);
            if (status != 0) {
                String error = "<Error><Code>" + code + "</Code><Message>" + MESSAGE + "</Message></Error>";
                answer(request, status, code.isEmpty() ? "" : error);
            } else if (method.equals("PUT")) {
                objects.put(key, "");
                answer(request, 200, "");
            } else if (method.equals("DELETE")) {
                objects.remove(key);
                answer(request, 204, "");
            } else if (key.isEmpty()) {
                answer(request, 200, list(request.getRequestURI().getRawQuery()));
            } else if (objects.containsKey(key)) {
                request.getResponseHeaders().set("ETag", "\"" + objects.get(key).hashCode() + "\"");
                request.getResponseHeaders().set("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
                answer(request, 200, objects.get(key));
            } else {
                answer(request, 404, "");
            }
        }
    }

    private String list(String query) {
        String prefix = URLDecoder.decode(
                Splitter.on('&').withKeyValueSeparator('=').split(query).get("prefix"), UTF_8);
        return objects.subMap(prefix, prefix + Character.MAX_VALUE).entrySet().stream()
                .map(object -> ("<Contents><Key>%s</Key><Size>%d</Size>"
                                + "<LastModified>2026-01-01T00:00:00Z</LastModified></Contents>")
                        .formatted(object.getKey(), object.getValue().length()))
                .collect(Collectors.joining(
                        "", "<ListBucketResult><IsTruncated>false</IsTruncated>", "</ListBucketResult>"));
    }

    private static void answer(HttpExchange request, int status, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        boolean isHead = request.getRequestMethod().equals("HEAD");
        if (isHead) {
            request.getResponseHeaders().set("Content-Length", Integer.toString(body.length));
        }
        request.sendResponseHeaders(status, isHead || body.length == 0 ? -1 : body.length);
        if (!isHead && body.length > 0) {
            request.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
