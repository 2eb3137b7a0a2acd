package io.hmsguard.relay;

import com.google.common.base.Ascii;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.hmsguard.config.Caller;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.Outcome;
import io.hmsguard.metastore.Reply;
import io.hmsguard.wire.Message;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the two calls that bind state to a metastore connection: {@code set_ugi} and {@code setMetaConf}. */
final class SessionState implements CallFilter {
    private static final String SET_USER = "set_ugi";
    private static final String SET_SETTING = "setMetaConf";
    private static final int MAX_USER_LENGTH = 256;
    /** This size leaves room for a user in several thousand groups. */
    private static final int MAX_BYTES = 256 * 1024;

    private final Map<String, Message> accepted = new LinkedHashMap<>();
    private final Map<String, String> settings = new TreeMap<>();

    /** The metastore runs the calls of a password login with its own rights, and those of a ticket with the user's. */
    private final boolean byPassword;

    private Caller caller;
    private @Nullable HashCode identity;

    /** Passes an authenticated caller's name by {@code set_ugi} if the metastore does not authenticate. */
    SessionState(Caller caller, boolean metastoreAuthenticates, boolean byPassword) {
        this.caller = caller;
        this.byPassword = byPassword;
        if (caller.authenticated() && !metastoreAuthenticates) {
            accepted.put(SET_USER, MetastoreClient.setUserRequest(caller.user()));
        }
    }

    @Override
    public boolean wants(HiveMethod method) {
        return method.is(SET_USER) || method.is(SET_SETTING);
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        Message request = call.message();
        if (caller.authenticated() && request.header().method().equals(SET_USER)) {
            // Like a secured metastore, the guard changes nothing and echoes the groups and the user.
            Stream<String> names = Stream.concat(call.arguments().strings(2), call.arguments().string(1).stream());
            return call.answer(Struct.EMPTY.with(0, Value.strings(names.toList())));
        }
        long held = accepted.values().stream()
                .mapToLong(setUp -> setUp.bytes().remaining())
                .sum();
        if (held + request.bytes().remaining() > MAX_BYTES) {
            throw new WireException(
                    WireException.FaultKind.MALFORMED, "its user, groups and session settings take more than 256 KB");
        }
        Reply reply = next.send(call);
        if (reply.outcome() == Outcome.SUCCESS) {
            accept(request);
        }
        return reply;
    }

    private void accept(Message request) {
        identity = null;
        String first = request.body().string(1).orElse("");
        if (request.header().method().equals(SET_USER)) {
            accepted.put(SET_USER, request);
            String user = first.isEmpty() ? Caller.NO_USER : Ascii.truncate(first, MAX_USER_LENGTH, "...");
            caller = new Caller(user, caller.address());
        } else {
            accepted.put(SET_SETTING + first, request);
            settings.put(first, request.body().string(2).orElse(""));
        }
    }

    Caller caller() {
        return caller;
    }

    /** Covers the user, its groups and the settings, byte for byte, since a reply must never reach anyone else. */
    HashCode identity() {
        if (identity == null) {
            Hasher hasher = Hashing.sha256()
                    .newHasher()
                    .putBoolean(caller.authenticated())
                    .putBoolean(byPassword)
                    .putBytes(Value.string(caller.user()).bytes());
            new TreeMap<>(accepted)
                    .forEach((key, setUp) -> hasher.putBytes(Value.string(key).bytes())
                            .putBytes(setUp.body().toValue().bytes()));
            identity = hasher.hash();
        }
        return identity;
    }

    String sessionKey() {
        return caller.user() + settings + byPassword;
    }

    /** Returns the calls that restore this session's user and settings on a new metastore connection. */
    List<Message> setUpCalls() {
        return List.copyOf(accepted.values());
    }
}
