package io.hmsguard.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.config.ConfigException;
import io.hmsguard.testing.Rig;
import io.hmsguard.testing.ScriptedMetastore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that could never take effect is an error, with its line and its cause. */
class MisreadPolicyTest {
    private static final String GS_POLICY =
            "version: 1\nschemas:\n  roots:\n    - /schemas\n    - gs://bucket/schemas\n";

    @TempDir
    Path folder;

    private Invocation check(String text) throws IOException {
        return Invocation.of("check", Files.writeString(folder.resolve("file.yaml"), text));
    }

    private Invocation checkRule(String section, String key) throws IOException {
        return check("version: 1\n" + section + ":\n  rules:\n    - name: r\n      " + key + "\n");
    }

    private static void assertError(Invocation run, int line, String cause) {
        assertThat(run.status()).as(run.out()).isOne();
        assertThat(run.out().lines())
                .anySatisfy(error -> assertThat(error).contains("file.yaml:" + line + ": ", cause));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '¬', textBlock = """
            [“risk.*”]              ¦ curly quote
            ‘risk.*’                ¦ curly quote
            „risk.*“                ¦ curly quote
            «risk.*»                ¦ curly quote
            "risk.*”"               ¦ curly quote
            [a.b,\u00a0risk.*]      ¦ U+00A0 (no-break space)
            [risk.\u200btrades]     ¦ U+200B (zero width space)
            [risk.tra\u00addes]     ¦ U+00AD (soft hyphen)
            [r\u0456sk.*]           ¦ U+0456 (cyrillic
            [risk.\uff0a]           ¦ U+FF0A (fullwidth asterisk)
            "`risk`.`trades`"       ¦ quotes
            "'risk.*'"              ¦ quotes
            '"risk".trades'         ¦ quotes
            a.*, b.*                ¦ several as a list
            a.* b.*                 ¦ several as a list
            risk.+                  ¦ regular expression
            risk.(trades)           ¦ regular expression
            risk\\..*               ¦ regular expression
            risk..*                 ¦ regular expression
            .*                      ¦ no database
            risk.                   ¦ no table
            "!risk.*"               ¦ U+0021
            hive:risk.*             ¦ U+003A
            """)
    void aTablePattern(String written, String cause) throws Exception {
        for (String section : new String[] {"partitions", "schemas", "freshness"}) {
            assertError(checkRule(section, "tables: " + written), 5, cause);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '¬', textBlock = """
            [“etl”]                 ¦ curly quote
            [etl\u00a0]             ¦ no-break space
            [e\u200dtl]             ¦ zero width joiner
            [etl\u2013prod]         ¦ en dash
            "`etl`"                 ¦ quotes
            "'etl'"                 ¦ quotes
            ann; bob                ¦ exact names
            ann|bob                 ¦ exact names
            etl?                    ¦ exact names
            etl.+                   ¦ exact names
            ^etl                    ¦ exact names
            "etl[0-9]"              ¦ exact names
            (None)                  ¦ exact names
            """)
    void aUserOrGroup(String written, String cause) throws Exception {
        assertError(checkRule("partitions", "users: " + written), 5, cause);
        assertError(checkRule("schemas", "groups: " + written), 5, cause);
        assertError(check("metastore: {uris: 'thrift://hms'}\nimpala:\n  catalog-users: " + written), 3, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '¬', textBlock = """
            [“192.0.2.7”]           ¦ curly quote
            [192.0.2.7\u200b]       ¦ zero width space
            192.0.2.*               ¦ not an IP address
            0.0.0.0                 ¦ 0.0.0.0/0
            """)
    void anAddress(String written, String cause) throws Exception {
        assertError(checkRule("partitions", "addresses: " + written), 5, cause);
        assertError(check("metastore: {uris: 'thrift://hms'}\nload-balancers: " + written), 2, cause);
    }

    @Test
    void anyOtherNameOrPath() throws Exception {
        assertError(check("version: 1\nschemas: {roots: /schemas\u200b}"), 2, "zero width space");
        assertError(check("version: 1\nschemas: {roots: /a /b}"), 2, "several as a list");
        assertError(check("version:\u00a01\nmode: observe"), 2, "line 1 has U+00A0 (no-break space)");
        assertError(check("version: 1\nmode\u00a0: observe"), 2, "no-break space");
        assertError(check("metastore: {uris: 'thrift://hms'}\nstate-dir: “/var/lib/guard”"), 2, "curly quote");
        assertError(check("table: “shop.orders”\nlocation: /data\nformat: orc\ncolumns: id int"), 1, "curly quote");
        assertError(check("table: a.b\nlocation: /data\u00a0\nformat: orc\ncolumns: id int"), 2, "no-break space");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tables: ['*', '*.*', 'risk*', 'Risk.Trades_202?', a.b/c, a.b-c]",
                "users: [(none), 'CORP\\ann', host$, ann+etl@EXAMPLE.COM, hive/gw.example.com, o'brien, zoë]",
                "groups: [Domain Users, 'Sales (EMEA)']",
                "addresses: [0.0.0.0/0, '::1']",
                "message: “Ask the platform\u00a0team”"
            })
    void whatCanMatchPasses(String key) throws Exception {
        assertThat(checkRule("partitions", key).out()).endsWith(": ok\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gs", "abfs", "hfds"})
    void aRootWithNoFileSystem(String scheme) throws Exception {
        Invocation run = check(GS_POLICY.replace("gs:", scheme + ":"));

        assertError(run, 5, "no file system for " + scheme + "://");
        assertThat(run.out()).contains("HMS_GUARD_CLASSPATH");
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a", "s3", "s3n"})
    void theReleaseHasAFileSystemForS3(String scheme) throws Exception {
        assertThat(check(GS_POLICY.replace("gs:", scheme + ":")).out()).endsWith(": ok\n");
    }

    @Test
    void aFileSystemThatTheSiteConfiguresCounts() throws Exception {
        Files.writeString(folder.resolve("policy.yaml"), GS_POLICY);
        Files.writeString(
                folder.resolve("core-site.xml"),
                "<configuration><property><name>fs.gs.impl</name>"
                        + "<value>org.apache.hadoop.fs.RawLocalFileSystem</value></property></configuration>");

        Invocation run = check("{metastore: {uris: 'thrift://hms'}, policy: policy.yaml, hadoop: {conf-dir: .}}");

        assertThat(run.status()).as(run.out()).isZero();
    }

    @Test
    void aGuardTakesNoSuchRootAtAReloadOrAtItsStart() throws Exception {
        try (ScriptedMetastore metastore = new ScriptedMetastore();
                Rig rig = new Rig(metastore, "", "")) {
            rig.setPolicy(GS_POLICY);
            rig.admin.awaitMetric("policy_valid", 0);

            assertThatThrownBy(rig::restart)
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("no file system for gs://");
        }
    }
}
