package io.hmsguard.security;

import com.google.common.base.Throwables;
import io.hmsguard.config.KerberosSettings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import javax.security.auth.login.LoginException;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.jspecify.annotations.Nullable;

/** This process's Kerberos login, which Hadoop's file systems use too. */
public final class KerberosLogin {
    private final UserGroupInformation user;

    /** This is null if the ticket comes from {@code kinit}. */
    private final @Nullable KeytabTicket ticket;

    private KerberosLogin(UserGroupInformation user, @Nullable KeytabTicket ticket) {
        this.user = user;
        this.ticket = ticket;
    }

    /** Logs in from the keytab. {@code _HOST} may stand for the given host, or for this machine's own name. */
    static KerberosLogin fromKeytab(KerberosSettings settings, String host, HadoopSite site) throws IOException {
        site.configuration();
        String principal = principalIn(settings.keytab(), settings.outboundPrincipal(), host);
        try {
            KeytabTicket ticket = new KeytabTicket(principal, settings.keytab());
            UserGroupInformation.loginUserFromSubject(ticket.subject());
            return new KerberosLogin(UserGroupInformation.getLoginUser(), ticket);
        } catch (LoginException | IOException | IllegalArgumentException e) {
            throw new IOException(
                    "cannot log in as " + principal + " with " + settings.keytab() + ": "
                            + Throwables.getRootCause(e).toString().strip()
                            + ". Check that the keytab is current, that krb5.conf leads to the KDC, and that auth_to_local has a rule for it",
                    e);
        }
    }

    static KerberosLogin fromTicketCache(HadoopSite site) throws IOException {
        site.configuration();
        UserGroupInformation user = UserGroupInformation.getLoginUser();
        if (!user.hasKerberosCredentials()) {
            throw new IOException(
                    "there is no Kerberos ticket. Run kinit, or set kerberos.principal and kerberos.keytab in --config");
        }
        return new KerberosLogin(user, null);
    }

    /** Replaces {@code _HOST}, and fails unless the keytab has keys for the resulting principal. */
    static String principalIn(Path keytab, String pattern, String host) throws IOException {
        if (!Files.isReadable(keytab)) {
            throw new IOException(
                    "kerberos.keytab: cannot read " + keytab + ". Check the path, and let the guard's user read it");
        }
        List<String> held;
        try {
            held = List.of(KerberosUtil.getPrincipalNames(keytab.toString(), Pattern.compile(".*")));
        } catch (IOException | RuntimeException e) {
            throw new IOException(
                    "kerberos.keytab: " + keytab + " is not a keytab. Export it again with kadmin or ktutil", e);
        }
        Set<String> wanted = new LinkedHashSet<>(List.of(SecurityUtil.getServerPrincipal(pattern, "0.0.0.0")));
        InetAddress listening = InetAddress.getByName(host);
        if (!listening.isAnyLocalAddress()) {
            wanted.add(SecurityUtil.getServerPrincipal(pattern, listening));
        }
        return wanted.stream()
                .filter(held::contains)
                .findFirst()
                .orElseThrow(() -> new IOException("kerberos.keytab: " + keytab + " has no key for "
                        + String.join(" or ", wanted) + ". It holds: " + String.join(", ", new TreeSet<>(held))));
    }

    /**
     * Returns a subject that accepts clients for any principal in the keytab, such as a load balancer's. It needs no
     * KDC.
     */
    static Subject acceptor(Path keytab, String principal) {
        return new Subject(
                false,
                Set.of(new KerberosPrincipal(principal)),
                Set.of(),
                Set.of(KeyTab.getUnboundInstance(keytab.toFile())));
    }

    public String shortName() {
        return user.getShortUserName();
    }

    public <T> T doAs(PrivilegedExceptionAction<T> action) throws IOException {
        try {
            return user.doAs(action);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    void renew() {
        if (ticket != null) {
            ticket.renewIfDue();
        }
    }

    boolean hasLapsed() {
        return ticket != null && ticket.hasLapsed();
    }

    /** Returns an empty string unless the ticket has expired or cannot be renewed. */
    String problem() {
        return ticket == null ? "" : ticket.problem();
    }
}
