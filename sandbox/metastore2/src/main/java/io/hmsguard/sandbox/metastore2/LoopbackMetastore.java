package io.hmsguard.sandbox.metastore2;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive 2.3 has no bind-host setting, so this serves its own handler on loopback. Arguments: {@code -p PORT}. */
public final class LoopbackMetastore {
    private LoopbackMetastore() {}

    public static void main(String[] args) throws Exception {
        var handler = HiveMetaStore.newRetryingHMSHandler("sandbox", new HiveConf(), false);
        var socket =
                new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1])));
        new TThreadPoolServer(new TThreadPoolServer.Args(socket)
                        .processor(new TUGIBasedProcessor<>(handler))
                        .transportFactory(new TUGIContainingTransport.Factory()))
                .serve();
    }
}
