package io.hmsguard.sandbox.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.server.namenode.AuditLogger;

/** Writes each operation of the NameNode to the file "audit" before it is answered: user, command and path. */
public final class AuditFile implements AuditLogger {
    private final PrintStream file;

    public AuditFile() throws IOException {
        file = new PrintStream(new FileOutputStream("audit"), true, UTF_8);
    }

    @Override
    public void initialize(Configuration conf) {}

    @Override
    public void logAuditEvent(
            boolean succeeded,
            String user,
            InetAddress address,
            String command,
            String path,
            String target,
            FileStatus status) {
        file.println(user.split(" ", 2)[0] + "\t" + command + "\t" + path);
    }
}
