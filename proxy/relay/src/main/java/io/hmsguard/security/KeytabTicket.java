package io.hmsguard.security;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A ticket from a keytab, which is replaced only once the next one is in hand. Hadoop's own renewal logs out first, and
 * so loses a good ticket if the KDC is away. Hadoop does not renew a subject that it is given.
 */
final class KeytabTicket {
    private static final Logger LOG = LoggerFactory.getLogger(KeytabTicket.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    private static final int ATTEMPTS_IN_A_LIFE = 100;

    private final String principal;
    private final Path keytab;

    /** This is the system clock, because the KDC's times are real ones. */
    private final InstantSource clock = InstantSource.system();

    private final Subject subject = new Subject();
    private volatile Instant expiry = Instant.MIN;
    private volatile String failure = "";
    private Instant nextAttempt = Instant.MIN;
    private Duration pause = Duration.ZERO;
    private boolean lapseReported;

    KeytabTicket(String principal, Path keytab) throws LoginException {
        this.principal = principal;
        this.keytab = keytab;
        logIn();
    }

    /** Always returns the same subject, since Hadoop's file systems keep it. */
    Subject subject() {
        return subject;
    }

    /** Renews at half the ticket's life, which leaves the other half for a failed KDC to come back. */
    synchronized void renewIfDue() {
        if (!clock.instant().isBefore(nextAttempt)) {
            String before = failure;
            try {
                logIn();
                failure = "";
                if (!before.isEmpty()) {
                    LOG.info("The Kerberos login works again");
                }
            } catch (LoginException e) {
                nextAttempt = clock.instant().plus(pause);
                failure = Throwables.getRootCause(e).toString().strip();
                boolean lapsed = hasLapsed();
                if (before.isEmpty() || (lapsed && !lapseReported)) {
                    LOG.warn("{}", problem());
                }
                lapseReported = lapsed;
            }
        }
    }

    boolean hasLapsed() {
        return clock.instant().isAfter(expiry);
    }

    String problem() {
        String why = failure;
        if (why.isEmpty() && !hasLapsed()) {
            return "";
        }
        return "the Kerberos login of " + principal
                + (hasLapsed() ? " has lapsed" : " cannot be renewed, and its ticket serves until " + expiry) + ": "
                + (why.isEmpty() ? "the KDC has not answered" : why) + ". Check " + keytab + " and the KDC";
    }

    private void logIn() throws LoginException {
        Subject fresh = new Subject();
        new LoginContext("hms-guard", fresh, null, loginModule()).login();
        KerberosTicket ticket =
                fresh.getPrivateCredentials(KerberosTicket.class).iterator().next();
        subject.getPrincipals().addAll(fresh.getPrincipals());
        Set<Object> credentials = subject.getPrivateCredentials();
        // The JDK searches the set under this lock, so it never finds it without a ticket.
        synchronized (credentials) {
            credentials.removeIf(KerberosTicket.class::isInstance);
            credentials.add(ticket);
        }
        Instant now = clock.instant();
        expiry = ticket.getEndTime().toInstant();
        Duration life = Duration.between(now, expiry);
        nextAttempt = now.plus(life.dividedBy(2));
        pause = Comparators.min(life.dividedBy(ATTEMPTS_IN_A_LIFE), LONGEST_PAUSE);
    }

    private Configuration loginModule() {
        Map<String, String> options = Map.of(
                "principal", principal,
                "useKeyTab", "true",
                "keyTab", keytab.toAbsolutePath().toString(),
                "doNotPrompt", "true",
                "refreshKrb5Config", "true");
        return new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {
                    new AppConfigurationEntry(
                            KerberosUtil.getKrb5LoginModuleName(),
                            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                            options)
                };
            }
        };
    }
}
