package io.hmsguard.admin;

import io.hmsguard.policy.LivePolicy;
import io.hmsguard.relay.HealthCheck;
import java.util.List;

/** What the frame around every page shows. The store's problem is empty if it has none. */
public record PageHeader(
        String path,
        HealthCheck.Health health,
        List<String> credentialProblems,
        LivePolicy.Status policy,
        String storeProblem,
        boolean signedIn) {
    static final String ACTS_FOR_NOBODY = "the metastore has so far refused to let the guard act for any user."
            + " See hadoop.proxyuser in its core-site.xml";

    /** The value of {@code aria-current} for a navigation link. */
    public String current(String link) {
        return (link.equals("/") ? path.equals("/") : path.startsWith(link)) ? "page" : "false";
    }
}
