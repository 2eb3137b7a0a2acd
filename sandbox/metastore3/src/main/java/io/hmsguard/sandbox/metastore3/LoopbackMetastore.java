package io.hmsguard.sandbox.metastore3;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive 3.1 has no bind-host setting, so this serves its own handler on loopback. Arguments: {@code -p PORT}. */
public final class LoopbackMetastore {
    private LoopbackMetastore() {}

    public static void main(String[] args) throws Exception {
        Configuration conf = MetastoreConf.newMetastoreConf();
        var handler = RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("sandbox", conf, false), false);
        var socket =
                new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1])));
        new TThreadPoolServer(new TThreadPoolServer.Args(socket)
                        .processor(new TUGIBasedProcessor<>(handler))
                        .transportFactory(new TUGIContainingTransport.Factory()))
                .serve();
    }
}
