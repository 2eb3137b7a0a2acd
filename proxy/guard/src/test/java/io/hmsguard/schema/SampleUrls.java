package io.hmsguard.schema;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.hmsguard.sandbox.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** One schema under many URLs, in a folder and on a web server. */
final class SampleUrls implements AutoCloseable {
    private final Path root;
    private final HttpServer server = HttpServer.create(Loopback.address(0), 0);

    SampleUrls(Path root, String schema) throws IOException {
        this.root = root;
        for (String name : List.of("ok", "a b", "a:b", "a%b", "a%20b", "a[1]", "a+b,c=d")) {
            Files.writeString(root.resolve(name), schema);
        }
        Files.writeString(Files.createDirectory(root.resolve("12:00")).resolve("ok"), schema);
        Files.writeString(root.resolve("marked"), "\uFEFF/* a comment */" + schema);
        Files.writeString(root.resolve("wide"), schema, UTF_16);
        for (String name : List.of("summed", "edited")) {
            try (var out = FileSystem.getLocal(new Configuration())
                    .create(new org.apache.hadoop.fs.Path(root.resolve(name).toUri()))) {
                out.write(schema.getBytes(UTF_8));
            }
        }
        Files.writeString(root.resolve("edited"), " " + schema);
        server.createContext("/", exchange -> {
            String target = exchange.getRequestURI().toString();
            if (target.matches("/30\\d")) {
                exchange.getResponseHeaders().add("Location", "/ok");
                exchange.sendResponseHeaders(Integer.parseInt(target.substring(1)), -1);
            } else if (List.of("/ok", "/ok?v=1", "/a%20b").contains(target)) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(schema.getBytes(UTF_8));
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
            exchange.close();
        });
        server.start();
    }

    String site() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Each URL, with words of the gate's refusal; none if it passes. */
    Map<String, String> withRefusals() {
        Map<String, String> urls = new LinkedHashMap<>();
        for (String name : List.of("a%20b", "a+b,c=d", "12:00/ok", "marked", "wide", "summed", "no/../ok")) {
            urls.put("file:" + root + "/" + name, "");
        }
        for (String url : List.of(root + "/ok", "file://" + root + "/ok", site() + "/ok", site() + "/302")) {
            urls.put(url, "");
        }
        urls.put("file:" + root + "/a b", "U+0020 (space)");
        urls.put(" file:" + root + "/ok", "U+0020 (space)");
        urls.put("file:" + root + "/a%b", "U+0025");
        urls.put("file:" + root + "/a[1]", "U+005B");
        urls.put("file:" + root + "/a:b", "colon");
        urls.put("file:" + root + "/edited", ".edited.crc");
        urls.put("file://localhost" + root + "/ok", "file:///");
        urls.put(site() + "/ok?v=1", "no query");
        urls.put(site() + "/ok#v1", "no query");
        urls.put(site() + "/a%20b", "no query");
        urls.put(site() + "/308", "status 308");
        return urls;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
