package io.hmsguard.load;

import com.google.common.base.Ticker;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.Call;
import io.hmsguard.metastore.Reply;
import io.hmsguard.relay.CallFilter;
import io.hmsguard.relay.Connection;
import io.hmsguard.scheduler.CallTerms;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.scheduler.WaitReason;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The first filter of every call. It applies the caller's rule, and says how the call may wait for the metastore. */
final class ThrottleFilter implements CallFilter.ForEveryCall {
    private final Connection connection;
    private final Supplier<LoadPolicy> policies;
    private final UserLimits users;
    private final UpstreamScheduler scheduler;
    private final LoadReporter reporter;
    private final Ticker ticker;
    private final Set<UserLimits.RuleUser> countedAs = new HashSet<>();

    ThrottleFilter(
            Connection connection,
            Supplier<LoadPolicy> policies,
            UserLimits users,
            UpstreamScheduler scheduler,
            LoadReporter reporter,
            Ticker ticker) {
        this.connection = connection;
        this.policies = policies;
        this.users = users;
        this.scheduler = scheduler;
        this.reporter = reporter;
        this.ticker = ticker;
    }

    @Override
    public Reply onCall(Call call, Next next) throws IOException {
        if (call.method().neverWaits()) {
            return next.send(call);
        }
        LoadPolicy policy = policies.get();
        List<LoadRule> rules = policy.rulesFor(call, connection);
        for (LoadRule rule : rules) {
            Optional<Reply> refusal = limitConnections(call, rule);
            refusal = refusal.isPresent() ? refusal : limitRate(call, rule, policy.maxWait());
            if (refusal.isPresent()) {
                return refusal.get();
            }
        }
        LoadRule rule = rules.get(rules.size() - 1);
        connection.setTerms(new CallTerms(
                rule.priority().weight(),
                rule.observes(),
                policy.maxWait(),
                (reason, from, to) -> reporter.waited(connection.caller(), call.method(), rule, reason, from, to)));
        return reporter.refusedIfBusy(next.send(call), call, connection, policy);
    }

    /** A connection counts from its first call, because only then is its user known. */
    private Optional<Reply> limitConnections(Call call, LoadRule rule) {
        if (rule.maxConnections() == Values.UNLIMITED) {
            return Optional.empty();
        }
        UserLimits.RuleUser user = userUnder(rule);
        if (countedAs.contains(user) || users.tryConnect(user, rule.maxConnections())) {
            countedAs.add(user);
            return Optional.empty();
        }
        Reply refusal = reporter.tooManyConnections(call, connection.caller(), rule);
        if (rule.observes()) {
            return Optional.empty();
        }
        connection.closeAfterCall();
        return Optional.of(refusal);
    }

    private Optional<Reply> limitRate(Call call, LoadRule rule, Duration maxWait) throws IOException {
        if (rule.maxRate() == Values.UNLIMITED) {
            return Optional.empty();
        }
        long now = ticker.read();
        long wait = users.admitCall(userUnder(rule), rule.maxRate(), rule.observes() ? 0 : maxWait.toNanos());
        if (wait == 0) {
            return Optional.empty();
        } else if (!rule.observes() && wait > maxWait.toNanos()) {
            return Optional.of(reporter.tooManyCalls(call, connection.caller(), rule, maxWait));
        } else if (!rule.observes()) {
            scheduler.pause(connection.caller(), now + wait, connection::clientHasLeft);
        }
        reporter.waited(connection.caller(), call.method(), rule, WaitReason.RATE, now, now + wait);
        return Optional.empty();
    }

    private UserLimits.RuleUser userUnder(LoadRule rule) {
        return new UserLimits.RuleUser(rule.name(), connection.caller().user());
    }

    @Override
    public void close() {
        countedAs.forEach(users::disconnect);
    }
}
