package io.hmsguard.sandbox;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real HiveServer2 in a child JVM, on a free loopback port. Built by {@code -Pengines}. */
public final class HiveServer2 implements AutoCloseable {
    private final Scratch scratch = Scratch.create("hiveserver2");
    private final int port = Loopback.freePort();
    private final Child child;

    /** With no password it speaks bare Thrift, and with one SASL PLAIN, as Impala does for LDAP. */
    public HiveServer2(int metastorePort, String password) throws IOException {
        this(metastorePort, password, List.of(), Map.of());
    }

    public HiveServer2(int metastorePort, String password, List<String> javaOptions, Map<String, String> settings)
            throws IOException {
        SiteFile.writeCore(scratch.path(), settings);
        SiteFile.write(scratch.path().resolve("hive-site.xml"), settings);
        child = Child.start(
                        Child.jvm(
                                Child.thisJava(),
                                "sandbox/hive4",
                                scratch.path(),
                                Stream.concat(Metastore.QUICK_START.stream(), javaOptions.stream())
                                        .toList(),
                                "io.hmsguard.sandbox.hive.LoopbackHiveServer",
                                Loopback.uri(metastorePort),
                                Integer.toString(port),
                                password),
                        scratch.path().resolve("log"))
                .awaitPort(port);
    }

    public int port() {
        return port;
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
