package io.hmsguard.relay;

import com.google.common.base.Ticker;
import io.hmsguard.config.Caller;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.scheduler.UpstreamScheduler;
import io.hmsguard.security.DelegationTokens;
import io.hmsguard.wire.SpoolSpace;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What all client sessions share. */
record SessionServices(
        RelaySettings.Limits limits,
        UpstreamConnector connector,
        UpstreamScheduler scheduler,
        ProbeReplies probes,
        RequestMemory requests,
        SpoolSpace spools,
        @Nullable DelegationTokens tokens,
        UnaryOperator<Caller> grouping,
        RelayEvents events,
        Ticker ticker) {}
