package io.hmsguard.admin;

import gg.jte.Content;
import io.hmsguard.feature.Feature;
import io.hmsguard.relay.HealthCheck;
import java.util.List;

/** The navigation and warnings at the top of every page. The store's problem is empty if it has none. */
public record PageHeader(
        String path,
        List<Feature.NavigationLink> featureLinks,
        HealthCheck.Health health,
        List<String> credentialProblems,
        boolean policyIsBroken,
        String storeProblem,
        List<Content> banners,
        boolean signedIn) {
    static final String ACTS_FOR_NOBODY = "the metastore has so far refused to let the guard act for any user."
            + " See hadoop.proxyuser in its core-site.xml";

    /** Returns the value of {@code aria-current} for a navigation link. */
    public String current(String link) {
        return (link.equals("/") ? path.equals("/") : path.startsWith(link)) ? "page" : "false";
    }
}
