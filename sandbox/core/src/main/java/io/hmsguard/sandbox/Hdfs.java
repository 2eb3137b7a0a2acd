package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real HDFS in a child JVM, on free loopback ports. Its audit trail says who did what. */
public final class Hdfs implements AutoCloseable {
    /** One operation of the NameNode. */
    public record Operation(String user, String command, String path) {}

    /** Its name in {@link #confDir}, as a pair of NameNodes of which the first is down. */
    public static final String NAME_SERVICE = "prod";

    /** By default a client waits 400 ms before it asks again whether a file is complete. */
    public static final Map<String, String> CLIENT_SETTINGS = Map.of(
            "dfs.replication",
            "1",
            "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
            "2",
            "dfs.client.block.write.locateFollowingBlock.retries",
            "15");

    private final Scratch scratch = Scratch.create("hdfs");
    private final int port = Loopback.freePort();
    private final Child child;

    private final Prompt prompt;

    public Hdfs() throws IOException {
        this(List.of(), Map.of());
    }

    public static Hdfs kerberised(Kdc kdc) throws IOException {
        String principal = "hdfs/localhost" + Kdc.REALM;
        String keytab = kdc.keytab("hdfs/localhost", "HTTP/localhost").toString();
        return new Hdfs(
                List.of(kdc.javaOption()),
                Map.of(
                        "hadoop.security.authentication",
                        "kerberos",
                        "dfs.namenode.kerberos.principal",
                        principal,
                        "dfs.namenode.keytab.file",
                        keytab,
                        "dfs.datanode.kerberos.principal",
                        principal,
                        "dfs.datanode.keytab.file",
                        keytab,
                        "dfs.web.authentication.kerberos.principal",
                        "HTTP/localhost" + Kdc.REALM,
                        "dfs.block.access.token.enable",
                        "true",
                        "dfs.data.transfer.protection",
                        "privacy",
                        "ignore.secure.ports.for.testing",
                        "true"));
    }

    private Hdfs(List<String> javaOptions, Map<String, String> security) throws IOException {
        SiteFile.writeCore(scratch.path(), security);
        SiteFile.write(scratch.path().resolve("hdfs-site.xml"), security);
        child = Child.startPiped(
                Child.jvm(
                        Child.thisJava(),
                        "sandbox/hdfs",
                        scratch.path(),
                        Stream.concat(Metastore.QUICK_START.stream(), javaOptions.stream())
                                .toList(),
                        "io.hmsguard.sandbox.hdfs.MiniHdfs",
                        Integer.toString(port)),
                scratch.path().resolve("hdfs.log"));
        prompt = new Prompt(child);
        write("/ready", "");
        Map<String, String> core = new HashMap<>(security);
        core.put("fs.defaultFS", "hdfs://" + NAME_SERVICE);
        Files.createDirectory(confDir());
        SiteFile.write(confDir().resolve("core-site.xml"), core);
        SiteFile.write(
                confDir().resolve("hdfs-site.xml"),
                Map.of(
                        "dfs.replication",
                        "1",
                        "dfs.nameservices",
                        NAME_SERVICE,
                        "dfs.ha.namenodes.prod",
                        "down,up",
                        "dfs.namenode.rpc-address.prod.down",
                        "127.0.0.1:" + Loopback.freePort(),
                        "dfs.namenode.rpc-address.prod.up",
                        "127.0.0.1:" + port,
                        "dfs.client.failover.proxy.provider.prod",
                        "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"));
    }

    /** As its superuser. The text is one line. */
    public void write(String path, String text) throws IOException {
        prompt.rows(path + " " + text);
    }

    /** Needs no configuration. */
    public String url(String path) {
        return "hdfs://127.0.0.1:" + port + path;
    }

    /** A site's configuration, with this as its default file system. */
    public Path confDir() {
        return scratch.path().resolve("conf");
    }

    public List<Operation> operations() throws IOException {
        return Files.readAllLines(scratch.path().resolve("audit")).stream()
                .map(line -> line.split("\t", 3))
                .filter(parts -> parts.length == 3)
                .map(parts -> new Operation(parts[0], parts[1], parts[2]))
                .toList();
    }

    /** Who has opened that file, once for each time. */
    public List<String> openersOf(String path) throws IOException {
        return operations().stream()
                .filter(it -> it.command.equals("open") && it.path.equals(path))
                .map(Operation::user)
                .toList();
    }

    public Child child() {
        return child;
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
