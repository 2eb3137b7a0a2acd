package io.hmsguard.settings;

import com.google.common.net.HostAndPort;
import io.hmsguard.config.AddressRange;
import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.KerberosSettings;
import io.hmsguard.config.PasswordSettings;
import io.hmsguard.config.Protection;
import io.hmsguard.config.RelaySettings;
import io.hmsguard.config.TlsSettings;
import io.hmsguard.config.Values;
import io.hmsguard.config.YamlDocument;
import io.hmsguard.config.YamlSection;
import io.hmsguard.policy.RuleReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a settings file, and lays the command line's flags over it. */
public final class SettingsReader {
    public static final Set<String> TOP_KEYS = Set.of(
            "listen",
            "metastore",
            "admin",
            "policy",
            "state-dir",
            "database",
            "load-balancers",
            "drain",
            "limits",
            "incidents",
            "notify",
            "hadoop",
            "impala",
            "tls",
            "kerberos");

    /** This file stands in when only flags are given. Paths are then relative to the working folder. */
    public static final ConfigFile NO_FILE = new ConfigFile(Path.of("settings"), "");

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final long MIB = 1024 * 1024;
    private static final long LARGEST_REQUEST = 1024 * MIB;

    /** Values from the command line, each of which overrides the file's. */
    public record Flags(
            List<HostAndPort> metastores,
            @Nullable HostAndPort listen,
            @Nullable HostAndPort admin,
            @Nullable Path policy,
            @Nullable Path stateDir) {
        public static final Flags NONE = new Flags(List.of(), null, null, null, null);
    }

    private enum Framing {
        UNFRAMED,
        FRAMED
    }

    private enum Encoding {
        BINARY,
        COMPACT
    }

    private final Map<String, String> environment;

    public SettingsReader(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Reads the settings of a guard, which must name a metastore. */
    public Settings read(ConfigFile file, Flags flags) throws ConfigException {
        return read(file, flags, true);
    }

    /** Reads the settings for a command that never calls the metastore, and so needs none. */
    public Settings readOffline(ConfigFile file, Flags flags) throws ConfigException {
        return read(file, flags, false);
    }

    private Settings read(ConfigFile file, Flags flags, boolean needsMetastore) throws ConfigException {
        YamlDocument document = new YamlDocument(file, this::expand);
        YamlSection root = document.root();
        Function<String, Path> path = file.path()::resolveSibling;
        YamlSection metastore = root.section("metastore");
        if (needsMetastore && flags.metastores.isEmpty() && !metastore.has("uris")) {
            metastore.problem("uris", "missing; set it, or pass --metastore thrift://HOST:PORT");
        }
        YamlSection admin = root.section("admin");
        YamlSection impala = root.section("impala");
        Optional<Path> policy = root.optional("policy", path);
        KerberosSettings kerberos = KerberosSettings.read(root, path);
        Settings settings = new Settings(
                Objects.requireNonNullElse(flags.listen, root.value("listen", Values::hostAndPort, loopback(9084))),
                TlsSettings.read(root, "tls", true, path),
                kerberos,
                metastore(metastore, flags.metastores, kerberos != null && kerberos.authenticateClients(), path),
                new Settings.Admin(
                        Objects.requireNonNullElse(
                                flags.admin, admin.value("listen", Values::hostAndPort, loopback(9085))),
                        admin.optional("token-file", path).orElse(null),
                        TlsSettings.read(admin, "admin.tls", true, path)),
                flags.policy != null ? flags.policy : policy.orElse(null),
                Objects.requireNonNullElse(flags.stateDir, root.value("state-dir", path, path.apply("state"))),
                DatabaseSettings.read(root, path),
                root.list("load-balancers", AddressRange::parse),
                drain(root.section("drain")),
                limits(root.section("limits")),
                incidents(root.section("incidents"), path),
                hadoopConfDir(root.section("hadoop"), path),
                ImpalaSettings.read(impala, path),
                catalogUsers(impala),
                NotifySettings.read(root.section("notify")));
        document.check();
        return settings;
    }

    private static RelaySettings.Metastore metastore(
            YamlSection section, List<HostAndPort> flagged, boolean saslClients, Function<String, Path> path) {
        boolean framed = section.value("transport", Values.oneOf(Framing.class), Framing.UNFRAMED) == Framing.FRAMED;
        PasswordSettings passwords = PasswordSettings.read(section, saslClients, path);
        if (framed && (saslClients || section.has("principal") || passwords.ofClients())) {
            section.problem(
                    "transport",
                    "SASL has frames of its own, so Hive does not take this with Kerberos or passwords; remove it");
        }
        List<HostAndPort> listed = section.list("uris", Values::metastoreUris).stream()
                .flatMap(List::stream)
                .toList();
        return new RelaySettings.Metastore(
                flagged.isEmpty() ? listed : flagged,
                section.value("connect-timeout", Values::duration, Duration.ofSeconds(5)),
                section.value("read-timeout", Values::duration, Duration.ofHours(1)),
                section.optional("principal", KerberosSettings::service).orElse(null),
                section.list("protection", Values.oneOf(Protection.class)),
                passwords,
                TlsSettings.read(section, "metastore.tls", false, path),
                framed,
                section.value("protocol", Values.oneOf(Encoding.class), Encoding.BINARY) == Encoding.COMPACT);
    }

    private static Settings.Drain drain(YamlSection section) {
        return new Settings.Drain(
                section.value(
                        "notice",
                        text -> text.matches("0+ ?s?") ? Duration.ZERO : Values.duration(text),
                        Duration.ZERO),
                section.value("timeout", Values::duration, Duration.ofSeconds(30)));
    }

    private static RelaySettings.Limits limits(YamlSection section) {
        return new RelaySettings.Limits(
                section.value("max-connections", Values.between(1, 100_000), 2000),
                section.value("max-request-size", SettingsReader::requestSize, 100 * MIB),
                section.value("max-nesting", Values.between(16, 512), 64),
                section.value("idle-timeout", Values::duration, Duration.ofHours(24)),
                section.value("stall-timeout", Values::duration, Duration.ofMinutes(5)),
                section.value("handshake-timeout", Values::duration, Duration.ofSeconds(10)),
                section.value("max-spool-size", Values::bytes, 8192 * MIB));
    }

    private static long requestSize(String text) {
        long bytes = Values.bytes(text);
        if (bytes > LARGEST_REQUEST) {
            throw new IllegalArgumentException("must be at most 1GB");
        }
        return bytes;
    }

    private static Settings.Incidents incidents(YamlSection section, Function<String, Path> path) {
        return new Settings.Incidents(
                section.value("retention", Values::duration, Duration.ofDays(30)),
                section.value("max-count", Values.between(1, 100_000_000), 1_000_000),
                section.optional("audit-log", path).orElse(null));
    }

    private @Nullable Path hadoopConfDir(YamlSection hadoop, Function<String, Path> path) {
        return hadoop.optional("conf-dir", path)
                .or(() -> Optional.ofNullable(environment.get("HADOOP_CONF_DIR"))
                        .map(Path::of)
                        .filter(Files::isDirectory))
                .orElse(null);
    }

    private static Set<String> catalogUsers(YamlSection impala) {
        if (impala.isEmptyList("catalog-users")) {
            return Set.of();
        }
        List<String> users = impala.list("catalog-users", RuleReader::user);
        return users.isEmpty() ? Set.of("impala") : Set.copyOf(users);
    }

    private static HostAndPort loopback(int port) {
        return HostAndPort.fromParts("127.0.0.1", port);
    }

    private String expand(String text) {
        return VARIABLE.matcher(text).replaceAll(variable -> {
            String value = environment.get(variable.group(1));
            if (value == null) {
                throw new IllegalArgumentException("the environment variable " + variable.group(1) + " is not set");
            }
            return Matcher.quoteReplacement(value);
        });
    }
}
