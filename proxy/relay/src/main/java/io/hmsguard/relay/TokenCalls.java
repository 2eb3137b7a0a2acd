package io.hmsguard.relay;

import io.hmsguard.metastore.RefusalForm;
import io.hmsguard.security.DelegationTokens;
import io.hmsguard.security.Identity;
import io.hmsguard.wire.Header;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Set;

/** Answers the calls about delegation tokens. Clients authenticate to the guard, so a metastore's token would be of no use to them. */
record TokenCalls(DelegationTokens tokens, Identity identity, InetAddress address) implements CallFilter {
    private static final Set<String> METHODS =
            Set.of("get_delegation_token", "renew_delegation_token", "cancel_delegation_token");
    private static final RefusalForm REFUSAL = new RefusalForm.MetaException(1);

    @Override
    public boolean wants(String method) {
        return METHODS.contains(method);
    }

    @Override
    public void intercept(Exchange exchange) throws IOException {
        Header call = exchange.request().header();
        Struct result;
        try {
            result = run(call.method(), exchange.request().body());
        } catch (IOException e) {
            exchange.fail(REFUSAL.refuse(call, "hms-guard: " + e.getMessage()));
            return;
        }
        exchange.answerWith(result);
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
