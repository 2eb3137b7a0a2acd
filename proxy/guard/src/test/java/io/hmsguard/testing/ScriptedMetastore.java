package io.hmsguard.testing;

import io.hmsguard.sandbox.LoopbackServer;
import io.hmsguard.sandbox.MessageStream;
import io.hmsguard.sandbox.Messages;
import io.hmsguard.sandbox.SampleTable;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TTransportException;

/**
 * A metastore in this JVM that starts in a millisecond. It answers from an {@link InMemoryCatalog}, unless a test has
 * scripted another reply, error, delay or hang-up:
 *
 * <pre>
 * metastore.on("get_all_tables", call -> List.of());
 * metastore.once("get_table_req", fails(new MetaException("no database")));
 * metastore.on("get_partition_names_ps", call -> call.user().equals("eve") ? List.of() : call.proceed());
 * </pre>
 */
public final class ScriptedMetastore implements AutoCloseable {
    /** Answers one call. */
    public interface Script {
        /** Returns the method's result, null if it has none, or a whole message as bytes. Throws the method's error. */
        Object answer(ScriptedCall call) throws Exception;
    }

    public static final Script HANG_UP = fails(new TTransportException("scripted"));

    public static final Script UNKNOWN_METHOD = call -> {
        throw new TApplicationException(
                TApplicationException.UNKNOWN_METHOD, "Invalid method name: '" + call.method() + "'");
    };

    public final InMemoryCatalog catalog = new InMemoryCatalog();

    private final List<Script> scripts = new CopyOnWriteArrayList<>();
    private final List<ScriptedCall> calls = new CopyOnWriteArrayList<>();
    private final List<HeldCalls> holds = new CopyOnWriteArrayList<>();
    private final AtomicInteger connections = new AtomicInteger();
    private final LoopbackServer server;

    /** Like Hive 4, with these tables and their partitions. */
    public ScriptedMetastore(SampleTable... tables) throws IOException, TException {
        for (SampleTable table : tables) {
            catalog.create(table);
        }
        server = new LoopbackServer(this::serve);
    }

    public static Script fails(TException error) {
        return call -> {
            throw error;
        };
    }

    /** Makes every method unknown that this release lacks, which is one of {@link HiveApi#VERSIONS}. */
    public ScriptedMetastore withMethodsOf(String version) throws ClassNotFoundException {
        var known = new HiveApi(version).methods();
        on(
                ".*",
                call -> known.contains(call.method()) || call.isHealthCheck()
                        ? call.proceed()
                        : UNKNOWN_METHOD.answer(call));
        return this;
    }

    /** Scripts the methods that match the pattern, until the result is closed. The latest script is asked first. */
    public AutoCloseable on(String methodPattern, Script script) {
        Script matching = call -> call.method().matches(methodPattern) ? script.answer(call) : call.proceed();
        scripts.add(0, matching);
        return () -> scripts.remove(matching);
    }

    public void once(String methodPattern, Script script) {
        AtomicBoolean used = new AtomicBoolean();
        on(methodPattern, call -> used.getAndSet(true) ? call.proceed() : script.answer(call));
    }

    /** Delays each matching call until the test lets it pass. */
    public HeldCalls hold(String methodPattern) {
        HeldCalls held = new HeldCalls();
        holds.add(held);
        on(methodPattern, held);
        return held;
    }

    /** What has arrived, without the health checks. */
    public List<ScriptedCall> calls() {
        return List.copyOf(calls);
    }

    public List<String> methods() {
        return calls.stream().map(ScriptedCall::method).toList();
    }

    public void forgetCalls() {
        calls.clear();
    }

    public int port() {
        return server.port();
    }

    public LoopbackServer server() {
        return server;
    }

    private void serve(Socket socket) throws IOException, TException {
        int connection = connections.incrementAndGet();
        MessageStream client =
                new MessageStream(new BufferedInputStream(socket.getInputStream()), socket.getOutputStream());
        String user = "";
        while (true) {
            byte[] request = client.receive();
            TMessage header = Messages.header(request);
            List<Script> chain = new ArrayList<>(scripts);
            chain.add(catalog::answer);
            ScriptedCall call = new ScriptedCall(connection, user, header.name, request, chain.iterator());
            if (!call.isHealthCheck()) {
                calls.add(call);
            }
            if (header.name.equals("set_ugi")) {
                user = call.args(ThriftHiveMetastore.set_ugi_args.class).getUser_name();
            }
            if (header.type != TMessageType.ONEWAY) {
                client.send(call.reply());
            }
        }
    }

    @Override
    public void close() throws IOException {
        holds.forEach(HeldCalls::close);
        server.close();
    }
}
