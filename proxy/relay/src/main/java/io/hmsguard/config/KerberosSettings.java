package io.hmsguard.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The guard's Kerberos identity.
 *
 * @param principal the one that clients ask for
 * @param outboundPrincipal the one that the guard logs in as, toward the metastore, HDFS and Impala
 * @param protection what it accepts of clients; empty for Hadoop's {@code hadoop.rpc.protection}
 */
public record KerberosSettings(
        String principal,
        String outboundPrincipal,
        Path keytab,
        boolean authenticateClients,
        List<Protection> protection,
        Duration tokenRenewInterval,
        Duration tokenMaxLifetime) {
    /** Returns null if there is no {@code kerberos} section. */
    public static @Nullable KerberosSettings read(YamlSection root, Function<String, Path> path) {
        YamlSection kerberos = root.section("kerberos");
        boolean authenticateClients = kerberos.value("authenticate-clients", Values::bool, true);
        String principal =
                kerberos.value("principal", authenticateClients ? KerberosSettings::service : text -> text, "");
        KerberosSettings settings = new KerberosSettings(
                principal,
                kerberos.value("outbound-principal", text -> text, principal),
                kerberos.value("keytab", path, Path.of("")),
                authenticateClients,
                kerberos.list("protection", Values.oneOf(Protection.class)),
                kerberos.value("token-renew-interval", Values::duration, Duration.ofDays(1)),
                kerberos.value("token-max-lifetime", Values::duration, Duration.ofDays(7)));
        for (String key : List.of("principal", "keytab")) {
            if (root.has("kerberos") && !kerberos.has(key)) {
                kerberos.problem(key, "missing; Kerberos needs both principal and keytab");
            }
        }
        return root.has("kerberos") ? settings : null;
    }

    public static String service(String principal) {
        if (!principal.matches("[^/@\\s]+/[^/@\\s]+@[^/@\\s]+")) {
            throw new IllegalArgumentException(
                    Values.quote(principal) + " is not a service's principal; write it like hive/_HOST@EXAMPLE.COM");
        }
        return principal;
    }
}
