package io.hmsguard.config;

import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Password logins to the metastore.
 *
 * @param ofClients whether clients' passwords are passed on
 * @param user the guard's own name there, unless it logs in by Kerberos
 */
public record PasswordSettings(
        boolean ofClients, @Nullable String user, @Nullable Path passwordFile) {
    public static final PasswordSettings NONE = new PasswordSettings(false, null, null);

    public static PasswordSettings read(YamlSection metastore, boolean kerberosClients, Function<String, Path> path) {
        boolean ownLogin = metastore.has("user") || metastore.has("password-file");
        boolean ofClients = metastore.value("password-logins", Values::bool, ownLogin);
        if (metastore.has("principal")) {
            if (ownLogin) {
                metastore.problem(
                        "principal",
                        "the guard logs in by Kerberos then; remove user and password-file, and set password-logins: true");
            }
        } else if (ownLogin || ofClients) {
            if (!metastore.has("user")) {
                metastore.problem(
                        "user", "missing; the guard needs a login of its own, for health checks and its other calls");
            }
            if (!metastore.has("password-file")) {
                metastore.problem(
                        "password-file", "missing; name a file that holds the password of the guard's own login");
            }
            if (!ofClients) {
                metastore.problem("password-logins", "clients would then act under the guard's own login; remove it");
            } else if (kerberosClients) {
                metastore.problem(
                        "user",
                        "clients with a Kerberos ticket would act under this login; set kerberos.authenticate-clients: false");
            }
        }
        return new PasswordSettings(
                ofClients,
                metastore.optional("user", name -> name).orElse(null),
                metastore.optional("password-file", path).orElse(null));
    }
}
