package io.hmsguard.security;

import io.hmsguard.sandbox.HiveClient;
import io.hmsguard.sandbox.Kdc;
import io.hmsguard.sandbox.Metastore;
import io.hmsguard.sandbox.SampleTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One KDC for all tests, and how each party is set up in it. */
final class Realm {
    static final String HIVE = "hive/localhost" + Kdc.REALM;

    /** What a client that used the metastore directly has, with the guard's principal. */
    static final String BY_SASL = "metastore.sasl.enabled=true metastore.kerberos.principal=guard/_HOST" + Kdc.REALM;

    static final String EVERY_LEVEL = "privacy,integrity,authentication";

    private static Kdc kdc;

    private Realm() {}

    static synchronized Kdc kdc() throws IOException {
        if (kdc == null) {
            kdc = new Kdc();
        }
        return kdc;
    }

    /** Clients ask for the first, and the guard logs in as the second. */
    static Path guardKeytab() throws IOException {
        return kdc().keytab("guard/localhost", "gateway/localhost");
    }

    static Path hiveKeytab() throws IOException {
        return kdc().keytab("hive/localhost");
    }

    static String kerberos(Path keytab, String more) {
        return "kerberos: {principal: guard/_HOST%s, outbound-principal: gateway/localhost%s, keytab: '%s', %s}\n"
                .formatted(Kdc.REALM, Kdc.REALM, keytab, more);
    }

    static String securedMetastore(Metastore metastore, String more) {
        return "metastore: {uris: 'thrift://localhost:%d', principal: hive/_HOST%s, %s}\n"
                .formatted(metastore.port(), Kdc.REALM, more);
    }

    /** It lets the guard act for ann, carl and a server, but not for bob. Its log has its audit trail. */
    static Metastore startMetastore(Map<String, String> more, String heap, SampleTable... tables) throws Exception {
        return Metastore.onDerby(
                List.of(kdc().javaOption(), "-Dsandbox.audit=info", heap), metastoreSettings(more), tables);
    }

    static Map<String, String> metastoreSettings(Map<String, String> more) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of(
                "hadoop.security.authentication", "kerberos",
                "hadoop.rpc.protection", EVERY_LEVEL,
                "hadoop.proxyuser.gateway.hosts", "*",
                "hadoop.proxyuser.gateway.users", "ann,carl,server",
                "metastore.sasl.enabled", "true",
                "metastore.kerberos.principal", HIVE,
                "metastore.kerberos.keytab.file", hiveKeytab().toString()));
        settings.putAll(more);
        return settings;
    }

    static HiveClient startClient() throws IOException {
        return new HiveClient(List.of(kdc().javaOption()), Map.of("hadoop.security.authentication", "kerberos"));
    }

    static void logIn(HiveClient client, String user) throws IOException {
        client.run("login", user + Kdc.REALM, kdc().keytab(user));
    }
}
