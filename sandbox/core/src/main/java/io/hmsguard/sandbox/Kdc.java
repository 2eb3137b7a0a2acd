package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real KDC in a child JVM, on a free loopback port. Principals are named here without their realm. */
public final class Kdc implements AutoCloseable {
    public static final String REALM = "@EXAMPLE.COM";

    private final Scratch scratch = Scratch.create("kdc");
    private final Child child;
    private final Prompt prompt;

    public Kdc() throws IOException {
        child = Child.startPiped(
                Child.jvm(
                        Child.thisJava(),
                        "sandbox/kdc",
                        scratch.path(),
                        Metastore.QUICK_START,
                        "io.hmsguard.sandbox.kdc.KdcPrompt"),
                scratch.path().resolve("log"));
        prompt = new Prompt(child);
        keytab("first");
    }

    /** The keytab of these principals, which are created on first use. Ask for each principal in only one. */
    public synchronized Path keytab(String... principals) throws IOException {
        Path file = scratch.path().resolve(String.join("+", principals).replace('/', '_') + ".keytab");
        if (!Files.exists(file)) {
            prompt.rows("keytab " + file + " " + String.join(" ", principals));
        }
        return file;
    }

    /** What {@code kinit} would leave. */
    public synchronized Path ticketCache(String principal) throws IOException {
        Path file = scratch.path().resolve(principal + ".cache");
        prompt.rows("kinit " + file + " " + keytab(principal) + " " + principal + REALM);
        return file;
    }

    public Path configuration() {
        return scratch.path().resolve("client-krb5.conf");
    }

    /** Makes a JVM use this KDC. */
    public String javaOption() {
        return "-Djava.security.krb5.conf=" + configuration();
    }

    @Override
    public void close() throws IOException {
        child.kill();
        child.close();
        scratch.close();
    }
}
