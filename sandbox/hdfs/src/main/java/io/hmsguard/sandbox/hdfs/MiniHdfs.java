package io.hmsguard.sandbox.hdfs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS on loopback, in the working folder. Arguments: the NameNode's port. It makes the file "ready" when it is. */
public final class MiniHdfs {
    private MiniHdfs() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Configuration conf = new Configuration();
        conf.set("dfs.namenode.audit.loggers", AuditFile.class.getName());
        conf.set("fs.permissions.umask-mode", "000");
        conf.set("dfs.permissions.enabled", "false");
        // So that a test can make edits vanish before they are read.
        conf.set("dfs.namenode.num.extra.edits.retained", "5");
        conf.set("dfs.namenode.num.checkpoints.retained", "1");
        conf.set("dfs.namenode.edits.noeditlogchannelflush", "true");
        new MiniDFSCluster.Builder(conf, Path.of("data").toAbsolutePath().toFile())
                .nameNodePort(Integer.parseInt(args[0]))
                .build()
                .waitActive();
        Files.createFile(Path.of("ready"));
        Thread.currentThread().join();
    }
}
