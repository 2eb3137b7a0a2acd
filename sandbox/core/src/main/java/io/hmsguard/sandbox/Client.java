package io.hmsguard.sandbox;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TTransportException;

/** One connection to a metastore or a guard, through Hive's generated stubs or as raw messages. */
public final class Client implements AutoCloseable {
    /** Something to do with the stubs. */
    public interface Call {
        void on(ThriftHiveMetastore.Client api) throws TException;
    }

    private final Socket socket;
    private final MessageStream stream;
    private final ThriftHiveMetastore.Client api;

    private Client(Socket socket) throws IOException, TException {
        this.socket = socket;
        this.stream = new MessageStream(
                new BufferedInputStream(socket.getInputStream(), 65536),
                new BufferedOutputStream(socket.getOutputStream(), 8192));
        this.api = new ThriftHiveMetastore.Client(new TBinaryProtocol(stream));
    }

    public static Client connect(int port) throws IOException, TException {
        return connect(port, Duration.ofMinutes(2));
    }

    public static Client connect(int port, Duration readTimeout) throws IOException, TException {
        return connect(new Socket(), port, readTimeout);
    }

    /** From another address of the loopback range, 127.0.0.N, as if from another host. */
    public static Client connectFrom(int host, int port) throws IOException, TException {
        Socket socket = new Socket();
        socket.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) host}), 0));
        return connect(socket, port, Duration.ofMinutes(2));
    }

    private static Client connect(Socket socket, int port, Duration readTimeout) throws IOException, TException {
        socket.connect(Loopback.address(port));
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) readTimeout.toMillis());
        return new Client(socket);
    }

    public ThriftHiveMetastore.Client api() {
        return api;
    }

    public MessageStream raw() {
        return stream;
    }

    public Socket socket() {
        return socket;
    }

    /** Makes a call on a fresh stub, so that sequence numbers agree, and returns the reply's bytes even for an error. */
    public byte[] replyTo(Call call) throws TException {
        stream.startRecording();
        try {
            call.on(new ThriftHiveMetastore.Client(new TBinaryProtocol(stream)));
        } catch (TTransportException lost) {
            throw lost;
        } catch (TException answered) {
            // The error is in the recording.
        }
        return stream.stopRecording();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
