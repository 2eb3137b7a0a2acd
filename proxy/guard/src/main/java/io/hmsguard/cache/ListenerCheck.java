package io.hmsguard.cache;

import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.MetastoreError;
import java.io.IOException;
import java.util.Optional;

/** Tells whether a metastore's notification log can be followed, and if not, what to set. */
public final class ListenerCheck {
    private static final String LISTENERS = "hive.metastore.transactional.event.listeners";

    private ListenerCheck() {}

    /** Without this listener the notification id never moves, and so would say that nothing has changed. */
    static Optional<String> missingListener(MetastoreClient metastore, String which) throws IOException {
        return metastore.setting(LISTENERS, "").contains("DbNotificationListener")
                ? Optional.empty()
                : Optional.of(
                        "%s does not log its changes. Set %s=org.apache.hive.hcatalog.listener.DbNotificationListener on it, and restart it."
                                .formatted(which, LISTENERS));
    }

    /** The metastore does not say why it denies these calls. */
    static String denied(String user) {
        return ("the metastore does not let %1$s read its notification log. In the metastore's core-site.xml, add this host to"
                        + " hadoop.proxyuser.%1$s.hosts, or set hive.metastore.event.db.notification.api.auth=false.")
                .formatted(user);
    }

    /** Returns what keeps a guard that runs as this user from caching. */
    public static Optional<String> advice(MetastoreClient metastore, String user) throws IOException {
        Optional<String> problem = missingListener(metastore, "this metastore");
        try {
            if (problem.isEmpty()) {
                metastore.currentEventId();
            }
        } catch (MetastoreError e) {
            problem = Optional.of(denied(user));
        }
        return problem.map(text -> "The policy has cache rules, but nothing can be cached: " + text);
    }
}
