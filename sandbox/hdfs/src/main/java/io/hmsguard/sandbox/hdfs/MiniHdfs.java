package io.hmsguard.sandbox.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS on loopback, in the working folder. Arguments: the NameNode's port. Each line of input is a path and a
 * text to write there, for a parent that cannot log in itself. */
public final class MiniHdfs {
    private MiniHdfs() {}

    public static void main(String[] args) throws IOException {
        Configuration conf = new Configuration();
        conf.set("dfs.namenode.audit.loggers", AuditFile.class.getName());
        conf.set("fs.permissions.umask-mode", "000");
        conf.set("dfs.permissions.enabled", "false");
        // So that a test can make edits vanish before they are read.
        conf.set("dfs.namenode.num.extra.edits.retained", "5");
        conf.set("dfs.namenode.num.checkpoints.retained", "1");
        conf.set("dfs.namenode.edits.noeditlogchannelflush", "true");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(
                        conf, Path.of("data").toAbsolutePath().toFile())
                .nameNodePort(Integer.parseInt(args[0]))
                .build();
        cluster.waitActive();
        SqlPrompt.serve(line -> {
            String[] pathAndText = line.split(" ", 2);
            try (OutputStream out = cluster.getFileSystem().create(new org.apache.hadoop.fs.Path(pathAndText[0]))) {
                out.write(pathAndText[1].getBytes(UTF_8));
            }
            return List.of();
        });
    }
}
