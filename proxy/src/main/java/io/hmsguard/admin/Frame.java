package io.hmsguard.admin;

import io.hmsguard.config.LivePolicy;
import io.hmsguard.relay.HealthCheck;

/** What the frame around every page shows. The store's problem is empty if it has none. */
public record Frame(
        String path, HealthCheck.Health health, LivePolicy.Status policy, String storeProblem, boolean signedIn) {
    /** The value of {@code aria-current} for a navigation link. */
    public String current(String link) {
        return (link.equals("/") ? path.equals("/") : path.startsWith(link)) ? "page" : "false";
    }
}
