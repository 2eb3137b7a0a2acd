package io.hmsguard.security;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.DB;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.sandbox.GuardProcess;
import io.hmsguard.sandbox.Hdfs;
import io.hmsguard.sandbox.HiveServer2;
import io.hmsguard.sandbox.Kdc;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.AvroTables;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Schemas;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The guard's own calls to kerberised HDFS and HiveServer2. Its listener and its metastore are plain. */
@Tag("engines")
class KerberosServicesIT {
    @TempDir
    Path folder;

    private GuardProcess startGuard(String policy, String settings) throws Exception {
        return GuardProcess.withFiles(
                folder,
                Metastores.hive4().port(),
                "-XX:TieredStopAtLevel=1 " + Realm.kdc().javaOption(),
                "version: 1\n" + policy,
                Realm.kerberos(Realm.guardKeytab(), "authenticate-clients: false") + settings);
    }

    @Test
    void aSchemaIsReadAndARollIsSeenOnAKerberisedHdfs() throws Exception {
        try (Hdfs hdfs = Hdfs.kerberised(Realm.kdc());
                Client direct = Client.connect(Metastores.hive4().port())) {
            hdfs.write("/schemas/1.avsc", Schemas.V2);
            Table table = AvroTables.draft();
            table.setPartitionKeys(List.of());
            String name = AvroTables.store(table);
            table.putToParameters(Schemas.URL_KEY, "hdfs://prod/schemas/1.avsc");
            table.getSd().setLocation(hdfs.url("/data"));
            direct.api()
                    .alter_table_with_environment_context(
                            DB, name, table, new EnvironmentContext(Map.of("DO_NOT_UPDATE_STATS", "true")));

            try (GuardProcess guard = startGuard(
                            "schemas: {roots: /schemas, inline: true}\nfreshness: {poll-interval: 200ms, rules: {name: all, tables: risk."
                                    + name + "}}",
                            "hadoop: {conf-dir: '" + hdfs.confDir() + "'}\nimpala: {dry-run: true}");
                    Client client = Client.connect(guard.port())) {
                eventually(() -> assertThat(AvroTables.read(client.api(), name).getParameters())
                        .as(guard.child().log())
                        .containsKey(Schemas.LITERAL_KEY));
                hdfs.write("/data/1.avro", "data");

                eventually(() -> assertThat(guard.child().log()).contains("Dry run: REFRESH `risk`.`" + name + "`"));
                assertThat(hdfs.openersOf("/schemas/1.avsc")).containsOnly("gateway/localhost" + Kdc.REALM);
            }
        }
    }

    /** HiveServer2 has no REFRESH. That it gets as far as saying so shows that the guard has logged in. */
    @ParameterizedTest
    @CsvSource({"kerberos, binary, false", "kerberos, binary, true", "kerberos, http, false", "password, http, true"})
    void theImpalaClientLogsInToARealHiveServer2(String login, String transport, boolean tls) throws Exception {
        Certificates certificates = Certificates.forLoopback(folder, "server");
        Map<String, String> settings = new HashMap<>(Map.of(
                "hive.server2.transport.mode",
                transport,
                "hive.server2.use.SSL",
                String.valueOf(tls),
                "hive.server2.keystore.path",
                certificates.keystore().toString(),
                "hive.server2.keystore.password",
                Certificates.PASSWORD));
        boolean kerberos = login.equals("kerberos");
        if (kerberos) {
            settings.putAll(Map.of(
                    "hadoop.security.authentication",
                    "kerberos",
                    "hive.server2.authentication",
                    "KERBEROS",
                    "hive.server2.thrift.sasl.qop",
                    "auth-conf",
                    "hive.server2.authentication.kerberos.principal",
                    Realm.HIVE,
                    "hive.server2.authentication.kerberos.keytab",
                    Realm.hiveKeytab().toString()));
        }
        String name = AvroTables.store(AvroTables.draft());
        try (HiveServer2 server = new HiveServer2(
                        Metastores.hive4().port(),
                        kerberos ? "" : Certificates.PASSWORD,
                        List.of(Realm.kdc().javaOption()),
                        settings);
                GuardProcess guard = startGuard(
                        "freshness: {rules: {name: all, watch: none, tables: risk." + name + "}}",
                        "impala: {uris: 'localhost:%d', connect-timeout: 60s, transport: %s, tls: %s, %s}"
                                .formatted(
                                        server.port(),
                                        transport,
                                        tls ? "{truststore: '" + certificates.pem() + "'}" : "false",
                                        kerberos
                                                ? "principal: hive/_HOST" + Kdc.REALM
                                                : "user: guard, password-file: '" + certificates.passwordFile()
                                                        + "'"));
                Client client = Client.connect(guard.port())) {
            AvroTables.setParameter(client.api(), name, "touched", "yes");

            eventually(() -> assertThat(new AdminClient(guard.adminUrl())
                            .get("/api/v1/statements")
                            .body())
                    .contains("ParseException"));
        }
    }
}
