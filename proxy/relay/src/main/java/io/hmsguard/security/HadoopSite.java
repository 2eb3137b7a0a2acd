package io.hmsguard.security;

import com.google.common.base.Suppliers;
import io.hmsguard.config.Caller;
import io.hmsguard.config.RelaySettings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** The site's Hadoop configuration, and what it says of users. Nothing of Hadoop's is loaded until it is needed. */
public final class HadoopSite {
    /** Hadoop's own defaults keep trying for many minutes, and hold up callers. The site's files override these. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "ipc.client.connect.timeout", "5000",
            "ipc.client.connect.max.retries", "1",
            "ipc.client.connect.max.retries.on.timeouts", "1",
            "ipc.client.rpc-timeout.ms", "30000",
            "dfs.client.failover.max.attempts", "4",
            "dfs.client.socket-timeout", "10000",
            "hadoop.kerberos.min.seconds.before.relogin", "1",
            "hadoop.security.groups.cache.background.reload", "true");

    private static final List<String> SITE_FILES = List.of("core-site.xml", "hdfs-site.xml");

    private final java.nio.file.@Nullable Path confDir;
    private final boolean kerberos;
    private final Supplier<Configuration> configuration = Suppliers.memoize(this::configure);
    private final Supplier<Groups> groups = Suppliers.memoize(() -> new Groups(configuration()));

    public HadoopSite(RelaySettings settings) throws IOException {
        this.confDir = settings.hadoopConfDir();
        this.kerberos = settings.usesKerberos();
        if (confDir != null && !Files.isDirectory(confDir)) {
            throw new IOException(
                    "hadoop.conf-dir: " + confDir + " is not a folder. Name the one that holds core-site.xml");
        }
    }

    /** Returns the user that Hadoop gives this process when there is no Kerberos. */
    public static String userName() {
        return Stream.of(
                        System.getenv("HADOOP_USER_NAME"),
                        System.getProperty("HADOOP_USER_NAME"),
                        System.getProperty("user.name"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("hms-guard");
    }

    /** The first call also sets up Hadoop's security for the whole process. It may throw if the files are broken. */
    public Configuration configuration() {
        return configuration.get();
    }

    private Configuration configure() {
        Configuration ours = new Configuration(false);
        DEFAULTS.forEach(ours::set);
        Configuration site = new Configuration();
        site.addResource(ours);
        if (confDir != null) {
            SITE_FILES.stream()
                    .map(confDir::resolve)
                    .filter(Files::exists)
                    .forEach(file -> site.addResource(new Path(file.toUri())));
        }
        if (kerberos) {
            site.set("hadoop.security.authentication", "kerberos");
        }
        UserGroupInformation.setConfiguration(site);
        return site;
    }

    /** Adds the caller's groups from the site's cached group mapping. An unknown user has none. */
    public Caller withGroups(Caller caller) {
        try {
            // A claimed name can be anything, and the default mapping hands it to a command.
            return caller.user().matches("\\w[\\w.@$/-]*")
                    ? caller.inGroups(groups.get().getGroupsSet(caller.user()))
                    : caller;
        } catch (IOException noGroups) {
            return caller;
        }
    }
}
