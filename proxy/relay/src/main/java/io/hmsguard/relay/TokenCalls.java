package io.hmsguard.relay;

import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.HiveMethod;
import io.hmsguard.metastore.Reply;
import io.hmsguard.security.DelegationTokens;
import io.hmsguard.security.Identity;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.net.InetAddress;

/** Answers the calls about delegation tokens. Clients authenticate to the guard, so a metastore's token would be of no use to them. */
record TokenCalls(DelegationTokens tokens, Identity identity, InetAddress address) implements CallFilter {
    @Override
    public boolean wants(HiveMethod method) {
        return method.role() == HiveMethod.PlainRole.TOKEN;
    }

    @Override
    public Reply onCall(Call call, Next next) {
        try {
            return call.answer(run(call.method().name(), call.arguments()));
        } catch (IOException e) {
            return call.refuse("hms-guard: " + e.getMessage());
        }
    }

    private Struct run(String method, Struct arguments) throws IOException {
        String first = arguments.string(1).orElse("");
        if (method.startsWith("get")) {
            return Struct.EMPTY.with(
                    0,
                    Value.string(tokens.issue(
                            identity, address, first, arguments.string(2).orElse(""))));
        } else if (method.startsWith("renew")) {
            return Struct.EMPTY.with(0, Value.i64(tokens.renew(identity, first)));
        }
        tokens.cancel(identity, first);
        return Struct.EMPTY;
    }
}
