package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.Hdfs;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** A benchmark's own access to the sandbox's HDFS. */
final class HdfsClient {
    private HdfsClient() {}

    static FileSystem open(Hdfs hdfs) throws IOException {
        Configuration conf = new Configuration();
        Hdfs.CLIENT_SETTINGS.forEach(conf::set);
        return FileSystem.newInstance(URI.create(hdfs.url("/")), conf);
    }
}
