package io.hmsguard.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Child;
import io.hmsguard.sandbox.Haproxy;
import io.hmsguard.sandbox.Loopback;
import io.hmsguard.testing.AdminClient;
import io.hmsguard.testing.Finished;
import io.hmsguard.testing.Programs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** HAProxy in front of an admin port. It ends TLS, and replaces the Host header as nginx does by default. */
final class ReverseProxy {
    private ReverseProxy() {}

    static Haproxy start(Path folder, AdminClient guard) throws Exception {
        Path program = Programs.required("haproxy", Haproxy.findProgram());
        Path certificate = folder.resolve("proxy.pem");
        Finished made = Finished.run(
                "",
                Programs.onPath("openssl"),
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=proxy",
                "-keyout",
                certificate + ".key",
                "-out",
                certificate);
        assertThat(made.status()).as(made.output()).isZero();
        int port = Loopback.freePort();
        Path settings = Files.writeString(folder.resolve("haproxy.cfg"), """
                global
                    maxconn 256
                listen dashboard
                    mode http
                    retries 0
                    timeout connect 5s
                    timeout client 1m
                    timeout server 1m
                    bind 127.0.0.1:%d ssl crt %s
                    http-request set-header Host %3$s
                    server guard %3$s
                """.formatted(
                        port, certificate, URI.create(guard.url()).getAuthority()));
        ProcessBuilder command = new ProcessBuilder(program.toString(), "-db", "-f", settings.toString());
        return new Haproxy(Child.start(command, folder.resolve("haproxy.log")).awaitPort(port), port);
    }
}
