package io.hmsguard.relay;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.InetAddresses;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The PROXY protocol, versions 1 and 2, by which a load balancer names its client. Netty's and Jetty's readers work only inside their servers. */
final class ProxyHeader {
    private static final byte[] TEXT_MARK = "PROXY ".getBytes(US_ASCII);
    private static final byte[] BINARY_MARK = "\r\n\r\n\0\r\nQUIT\n".getBytes(US_ASCII);
    private static final int MAX_TEXT_BYTES = 107;
    private static final Pattern TEXT =
            Pattern.compile("PROXY (?:UNKNOWN.*|TCP[46] ([\\p{XDigit}.:]+) \\S+ \\d{1,5} \\d{1,5})\r\n");
    private static final int LOCAL = 0x20;
    private static final int RELAYED = 0x21;
    private static final int IPV4 = 1;
    private static final int IPV6 = 2;

    private ProxyHeader() {}

    static boolean opens(ClientSocket client) throws IOException {
        return opensWith(TEXT_MARK, client) || opensWith(BINARY_MARK, client);
    }

    private static boolean opensWith(byte[] mark, ClientSocket client) throws IOException {
        for (int i = 0; i < mark.length; i++) {
            byte[] opening = client.peek(i + 1);
            if (opening.length <= i || opening[i] != mark[i]) {
                return false;
            }
        }
        return true;
    }

    /**
     * Reads exactly the header. Returns empty if the connection is the balancer's own, as in a health check.
     *
     * @throws ProtocolException if it is malformed
     */
    static Optional<InetAddress> read(ClientSocket client) throws IOException {
        return client.peek(1)[0] == TEXT_MARK[0] ? readText(client) : readBinary(client);
    }

    private static Optional<InetAddress> readText(ClientSocket client) throws IOException {
        StringBuilder line = new StringBuilder();
        while (line.length() < MAX_TEXT_BYTES && line.indexOf("\n") < 0) {
            line.append((char) take(1, client).get());
        }
        Matcher header = TEXT.matcher(line);
        if (!header.matches() || (header.group(1) != null && !InetAddresses.isInetAddress(header.group(1)))) {
            throw new ProtocolException("its PROXY line is malformed");
        }
        return Optional.ofNullable(header.group(1)).map(InetAddresses::forString);
    }

    private static Optional<InetAddress> readBinary(ClientSocket client) throws IOException {
        ByteBuffer fixed = take(BINARY_MARK.length + 4, client).position(BINARY_MARK.length);
        int command = Byte.toUnsignedInt(fixed.get());
        int family = Byte.toUnsignedInt(fixed.get()) >> 4;
        if (command != LOCAL && command != RELAYED) {
            throw new ProtocolException("its PROXY header has an unknown version or command");
        }
        byte[] rest = take(Short.toUnsignedInt(fixed.getShort()), client).array();
        if (command == LOCAL || (family != IPV4 && family != IPV6)) {
            return Optional.empty();
        }
        int addressBytes = family == IPV4 ? 4 : 16;
        if (rest.length < 2 * addressBytes + 2 * Short.BYTES) {
            throw new ProtocolException("its PROXY header is too short for its addresses");
        }
        return Optional.of(InetAddress.getByAddress(Arrays.copyOf(rest, addressBytes)));
    }

    private static ByteBuffer take(int count, ClientSocket client) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count);
        while (bytes.hasRemaining()) {
            if (client.read(bytes) < 0) {
                throw new EOFException();
            }
        }
        return bytes.flip();
    }
}
