package io.hmsguard.impala;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TGetInfoReq;
import org.apache.hive.service.rpc.thrift.TGetInfoType;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;

/** One HiveServer2 session on one coordinator. One thread uses it at a time. */
final class ImpalaSession implements AutoCloseable {
    private static final Duration FIRST_POLL = Duration.ofMillis(5);
    private static final Duration SLOWEST_POLL = Duration.ofMillis(500);

    /** A coordinator answers these calls at once, so silence means that it is gone. */
    private static final Duration POLL_TIMEOUT = Duration.ofSeconds(30);

    private static final Set<TOperationState> UNDER_WAY =
            Set.of(TOperationState.INITIALIZED_STATE, TOperationState.PENDING_STATE, TOperationState.RUNNING_STATE);

    private final HostAndPort coordinator;
    private final ImpalaDialer.ImpalaConnection line;
    private final TCLIService.Client api;
    private final TSessionHandle handle;

    /** The session owns the connection, and closes it if opening fails. */
    ImpalaSession(HostAndPort coordinator, ImpalaDialer.ImpalaConnection line, String user)
            throws TException, ImpalaException {
        this.coordinator = coordinator;
        this.line = line;
        this.api = new TCLIService.Client(new TBinaryProtocol(line.transport()));
        TOpenSessionReq request = new TOpenSessionReq(TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6);
        request.setUsername(user);
        try {
            TOpenSessionResp opened = api.OpenSession(request);
            check(opened.getStatus());
            handle = opened.getSessionHandle();
        } catch (TException | ImpalaException | RuntimeException e) {
            line.transport().close();
            throw e;
        }
    }

    HostAndPort coordinator() {
        return coordinator;
    }

    /** A failure makes the session unusable, since Impala's reply for an expired one cannot be read to its end. */
    void ping(Duration timeout) throws TException {
        setTimeout(timeout);
        api.GetInfo(new TGetInfoReq(handle, TGetInfoType.CLI_SERVER_NAME));
    }

    /** Impala before 4.1 runs the statement within the first call, and later ones after it. Either reply may hold the error. */
    void execute(String sql, Map<String, String> options, Duration timeout, Ticker ticker)
            throws TException, ImpalaException, TimeoutException {
        long deadline = ticker.read() + timeout.toNanos();
        TExecuteStatementReq request = new TExecuteStatementReq(handle, sql);
        request.setConfOverlay(options);
        request.setRunAsync(true);
        setTimeout(timeout);
        TExecuteStatementResp started = api.ExecuteStatement(request);
        check(started.getStatus());
        setTimeout(POLL_TIMEOUT);
        TGetOperationStatusResp ended = await(started.getOperationHandle(), deadline, ticker);
        api.CloseOperation(new TCloseOperationReq(started.getOperationHandle()));
        check(ended.getStatus());
        if (ended.getOperationState() != TOperationState.FINISHED_STATE) {
            throw ImpalaException.error(Objects.requireNonNullElse(
                    ended.getErrorMessage(), "it ended in the state " + ended.getOperationState()));
        }
    }

    private TGetOperationStatusResp await(TOperationHandle operation, long deadline, Ticker ticker)
            throws TException, TimeoutException {
        for (Duration pause = FIRST_POLL; ; pause = Comparators.min(pause.multipliedBy(2), SLOWEST_POLL)) {
            TGetOperationStatusResp status = api.GetOperationStatus(new TGetOperationStatusReq(operation));
            if (!isFine(status.getStatus())
                    || status.getOperationState() == null
                    || !UNDER_WAY.contains(status.getOperationState())) {
                return status;
            } else if (ticker.read() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new TimeoutException();
            }
            Uninterruptibles.sleepUninterruptibly(pause);
        }
    }

    private static boolean isFine(TStatus status) {
        return status.getStatusCode() != TStatusCode.ERROR_STATUS
                && status.getStatusCode() != TStatusCode.INVALID_HANDLE_STATUS;
    }

    private static void check(TStatus status) throws ImpalaException {
        if (!isFine(status)) {
            throw ImpalaException.error(
                    Objects.requireNonNullElse(status.getErrorMessage(), String.valueOf(status.getStatusCode())));
        }
    }

    private void setTimeout(Duration timeout) {
        line.patience().accept(timeout);
    }

    /** Impala keeps a session that is merely disconnected for 15 minutes. */
    @Override
    public void close() {
        try {
            setTimeout(Duration.ofMillis(500));
            api.CloseSession(new TCloseSessionReq(handle));
        } catch (TException e) {
            // The session is gone already, or will expire.
        } finally {
            line.transport().close();
        }
    }
}
