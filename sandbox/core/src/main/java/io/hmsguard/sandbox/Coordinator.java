package io.hmsguard.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TCloseSessionResp;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TGetInfoReq;
import org.apache.hive.service.rpc.thrift.TGetInfoResp;
import org.apache.hive.service.rpc.thrift.TGetInfoValue;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.THandleIdentifier;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;

/**
 * Stands in for the HiveServer2 port of an Impala coordinator, which cannot be installed. As from Impala 4.1, a
 * statement is analysed in the call that sends it and runs afterwards, so either reply can hold an error.
 */
public final class Coordinator implements AutoCloseable {
    /** What is behind the port. A failure's message is the error that the client gets. */
    public interface Catalog {
        Callable<?> analyse(String sql, Map<String, String> options);
    }

    /** With an error, Impala writes a union that has no member. Thrift's Java can neither write nor read that. */
    private static final class NoValue extends TGetInfoValue {
        @Override
        public void write(TProtocol out) throws TException {
            out.writeFieldStop();
        }
    }

    private static final String EXPIRED = "Client session expired due to more than 1s of inactivity";

    private final Set<THandleIdentifier> sessions = ConcurrentHashMap.newKeySet();
    private final Map<THandleIdentifier, Future<?>> operations = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Catalog catalog;
    private final LoopbackServer server;

    /** Port 0 is any free one. */
    public Coordinator(int port, Catalog catalog) throws IOException {
        this.catalog = catalog;
        TCLIService.Iface api = (TCLIService.Iface) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {TCLIService.Iface.class},
                (proxy, method, arguments) -> answer(arguments[0]));
        TCLIService.Processor<TCLIService.Iface> processor = new TCLIService.Processor<>(api);
        server = new LoopbackServer(port, socket -> {
            TProtocol protocol = new TBinaryProtocol(new MessageStream(
                    new BufferedInputStream(socket.getInputStream()),
                    new BufferedOutputStream(socket.getOutputStream())));
            while (true) {
                processor.process(protocol, protocol);
            }
        });
    }

    public int port() {
        return server.port();
    }

    public void expireSessions() {
        sessions.clear();
    }

    public int openSessions() {
        return sessions.size();
    }

    /** Statements that a client has started and not closed. */
    public int openOperations() {
        return operations.size();
    }

    private Object answer(Object request) throws InterruptedException {
        if (request instanceof TOpenSessionReq) {
            THandleIdentifier id = newId();
            sessions.add(id);
            TOpenSessionResp opened = new TOpenSessionResp(fine(), TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6);
            opened.setSessionHandle(new TSessionHandle(id));
            return opened;
        } else if (request instanceof TGetInfoReq info) {
            return isLive(info.getSessionHandle())
                    ? new TGetInfoResp(fine(), TGetInfoValue.stringValue("Impala"))
                    : new TGetInfoResp(error(EXPIRED), new NoValue());
        } else if (request instanceof TExecuteStatementReq statement) {
            return execute(statement);
        } else if (request instanceof TGetOperationStatusReq poll) {
            return status(Objects.requireNonNull(
                    operations.get(poll.getOperationHandle().getOperationId())));
        } else if (request instanceof TCloseOperationReq close) {
            operations.keySet().remove(close.getOperationHandle().getOperationId());
            return new TCloseOperationResp(fine());
        }
        sessions.remove(((TCloseSessionReq) request).getSessionHandle().getSessionId());
        return new TCloseSessionResp(fine());
    }

    private TExecuteStatementResp execute(TExecuteStatementReq request) {
        try {
            if (!isLive(request.getSessionHandle())) {
                throw new IllegalStateException(EXPIRED);
            }
            THandleIdentifier id = newId();
            operations.put(id, threads.submit(catalog.analyse(request.getStatement(), request.getConfOverlay())));
            TExecuteStatementResp started = new TExecuteStatementResp(fine());
            started.setOperationHandle(new TOperationHandle(id, TOperationType.EXECUTE_STATEMENT, false));
            return started;
        } catch (RuntimeException e) {
            return new TExecuteStatementResp(error(String.valueOf(e.getMessage())));
        }
    }

    private boolean isLive(TSessionHandle session) {
        return sessions.contains(session.getSessionId());
    }

    private static TGetOperationStatusResp status(Future<?> operation) throws InterruptedException {
        TGetOperationStatusResp status = new TGetOperationStatusResp(fine());
        status.setOperationState(TOperationState.RUNNING_STATE);
        try {
            if (operation.isDone()) {
                operation.get();
                status.setOperationState(TOperationState.FINISHED_STATE);
            }
        } catch (ExecutionException e) {
            status.setOperationState(TOperationState.ERROR_STATE);
            status.setErrorMessage(Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
        return status;
    }

    private static TStatus fine() {
        return new TStatus(TStatusCode.SUCCESS_STATUS);
    }

    private static TStatus error(String message) {
        TStatus error = new TStatus(TStatusCode.ERROR_STATUS);
        error.setErrorMessage(message);
        return error;
    }

    private static THandleIdentifier newId() {
        return new THandleIdentifier(UTF_8.encode(UUID.randomUUID().toString()), ByteBuffer.allocate(16));
    }

    @Override
    public void close() throws IOException {
        server.close();
        await().pollDelay(Duration.ZERO).until(() -> server.openConnections() == 0);
        threads.shutdownNow();
    }
}
