package io.hmsguard.impala;

import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import io.hmsguard.security.Tls;
import io.hmsguard.settings.ImpalaSettings;
import io.hmsguard.wire.Pipe;
import io.hmsguard.wire.PipeTransport;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** Thrift over HTTP, a POST for each call. Thrift's own class would bring in a whole HTTP client, and has no place for TLS settings. */
final class HttpTransport extends PipeTransport {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    /** Makes the {@code Authorization} header. */
    interface Authorization {
        String next() throws IOException;
    }

    private final URL url;
    private final @Nullable Tls tls;
    private final Authorization authorization;
    private final int connectMillis;
    private int readMillis;
    private ByteBuffer request = ByteBuffer.allocate(0);
    private ByteBuffer reply = ByteBuffer.allocate(0);

    /** A load balancer uses cookies to keep a session on one coordinator. */
    private final Map<String, String> cookies = new HashMap<>();

    HttpTransport(HostAndPort coordinator, ImpalaSettings settings, @Nullable Tls tls, Authorization authorization)
            throws IOException {
        this.url = new URL((tls == null ? "http://" : "https://") + coordinator + "/" + settings.httpPath());
        this.tls = tls;
        this.authorization = authorization;
        this.connectMillis = Ints.saturatedCast(settings.connectTimeout().toMillis());
        this.readMillis = connectMillis;
    }

    void setPatience(Duration timeout) {
        readMillis = Ints.saturatedCast(timeout.toMillis());
    }

    @Override
    protected void send(ByteBuffer bytes) {
        request = Value.join(request, bytes);
    }

    @Override
    protected int receive(ByteBuffer into) throws IOException {
        if (request.hasRemaining()) {
            byte[] body = request.array();
            request = ByteBuffer.allocate(0);
            reply = ByteBuffer.wrap(post(body));
        }
        return reply.hasRemaining() ? Pipe.Layer.transfer(reply, into) : -1;
    }

    private byte[] post(byte[] body) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        if (tls != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls.context().getSocketFactory());
        }
        connection.setConnectTimeout(connectMillis);
        connection.setReadTimeout(readMillis);
        connection.setInstanceFollowRedirects(false);
        connection.setDoOutput(true);
        connection.setFixedLengthStreamingMode(body.length); // This also stops a resend by the JDK.
        connection.setRequestProperty("Content-Type", "application/x-thrift");
        connection.setRequestProperty("Authorization", authorization.next());
        if (!cookies.isEmpty()) {
            connection.setRequestProperty("Cookie", String.join("; ", cookies.values()));
        }
        try {
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
                throw new IOException(url + " answered with status " + connection.getResponseCode());
            }
            connection
                    .getHeaderFields()
                    .forEach((name, values) -> values.stream()
                            .filter(value -> "Set-Cookie".equalsIgnoreCase(name))
                            .forEach(cookie -> cookies.put(cookie.split("=", 2)[0], cookie.split(";", 2)[0])));
            return connection.getInputStream().readNBytes(MAX_REPLY_BYTES);
        } finally {
            connection.disconnect();
        }
    }
}
