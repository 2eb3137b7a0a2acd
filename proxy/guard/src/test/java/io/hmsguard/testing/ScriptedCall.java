package io.hmsguard.testing;

import com.facebook.fb303.FacebookService;
import io.hmsguard.sandbox.Messages;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TFieldIdEnum;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TTransportException;

/** One call to a {@link ScriptedMetastore}. Hive's generated classes decode it and encode its reply. */
public final class ScriptedCall {
    private static final int MAX_FIELD_ID = 16;

    private final int connection;
    private final String user;
    private final String method;
    private final byte[] request;
    private final Iterator<ScriptedMetastore.Script> scripts;

    ScriptedCall(
            int connection, String user, String method, byte[] request, Iterator<ScriptedMetastore.Script> scripts) {
        this.connection = connection;
        this.user = user;
        this.method = method;
        this.request = request;
        this.scripts = scripts;
    }

    /** Connections are numbered from 1, in order of arrival. */
    public int connection() {
        return connection;
    }

    /** As set by an earlier {@code set_ugi}, or empty. */
    public String user() {
        return user;
    }

    public String method() {
        return method;
    }

    public byte[] request() {
        return request;
    }

    /** The type is the method's own, such as {@code ThriftHiveMetastore.get_partitions_args}. */
    public <T> T args(Class<T> type) throws TException {
        return type.cast(Messages.body(request, generated("_args")));
    }

    /** Returns what the earlier scripts answer, or else the catalog. */
    public Object proceed() throws Exception {
        return scripts.next().answer(this);
    }

    boolean isHealthCheck() {
        return method.equals("getStatus");
    }

    List<Object> arguments() throws TException {
        return valuesOf(Messages.body(request, generated("_args")));
    }

    private static <F extends TFieldIdEnum> List<Object> valuesOf(TBase<?, F> struct) {
        List<Object> values = new ArrayList<>();
        for (int id = 1; id <= MAX_FIELD_ID; id++) {
            F field = struct.fieldForId(id);
            if (field != null) {
                values.add(struct.getFieldValue(field));
            }
        }
        return values;
    }

    /** Throws only to hang up. */
    byte[] reply() throws TException {
        try {
            Object result = proceed();
            if (result instanceof byte[] whole) {
                return whole;
            }
            return Messages.reply(request, TMessageType.REPLY, withResult(generated("_result"), result)::write);
        } catch (TTransportException hangUp) {
            throw hangUp;
        } catch (Exception error) {
            return errorReply(error);
        }
    }

    private static <F extends TFieldIdEnum> TBase<?, F> withResult(TBase<?, F> reply, Object result) {
        if (result != null) {
            reply.setFieldValue(reply.fieldForId(0), result);
        }
        return reply;
    }

    /** An error that the method does not declare becomes Thrift's own, as in a real metastore. */
    private byte[] errorReply(Exception error) throws TException {
        if (error instanceof TApplicationException thrift) {
            return Messages.reply(request, TMessageType.EXCEPTION, thrift::write);
        }
        TBase<?, ?> reply = generated("_result");
        for (Field field : reply.getClass().getDeclaredFields()) {
            if (field.getType() == error.getClass()) {
                try {
                    field.setAccessible(true);
                    field.set(reply, error);
                } catch (IllegalAccessException e) {
                    throw new IllegalStateException(e);
                }
                return Messages.reply(request, TMessageType.REPLY, reply::write);
            }
        }
        return errorReply(new TApplicationException(
                TApplicationException.INTERNAL_ERROR, "Internal error processing " + method + ": " + error));
    }

    private TBase<?, ?> generated(String suffix) throws TApplicationException {
        for (Class<?> service : List.of(ThriftHiveMetastore.class, FacebookService.class)) {
            try {
                return Class.forName(service.getName() + "$" + method + suffix)
                        .asSubclass(TBase.class)
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException notOfThisService) {
                // The metastore also serves the methods of its base service.
            }
        }
        throw new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Invalid method name: '" + method + "'");
    }

    @Override
    public String toString() {
        return method + " by \"" + user + "\" on connection " + connection;
    }
}
