package io.hmsguard.sandbox;

import java.io.IOException;

/** A real HiveServer2 in a child JVM, on a free loopback port. Built by {@code -Pengines}. */
public final class HiveServer2 implements AutoCloseable {
    private final Scratch scratch = Scratch.create("hiveserver2");
    private final int port = Loopback.freePort();
    private final Child child;

    /** With no password it speaks bare Thrift, and with one SASL PLAIN, as Impala does for LDAP. */
    public HiveServer2(int metastorePort, String password) throws IOException {
        child = Child.start(
                        Child.jvm(
                                Child.thisJava(),
                                "sandbox/hive4",
                                scratch.path(),
                                Metastore.QUICK_START,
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
