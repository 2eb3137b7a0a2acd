package io.hmsguard.sandbox.hive;

import javax.security.sasl.AuthenticationException;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;
import org.apache.hive.service.server.HiveServer2;

/** HiveServer2 on loopback. Arguments: the metastore's URI, a port, and a password, which may be empty. Further
 * settings come from {@code hive-site.xml}. */
public final class LoopbackHiveServer implements PasswdAuthenticationProvider {
    private static final String PASSWORD = "sandbox.password";

    public static void main(String[] args) throws InterruptedException {
        System.setProperty("hive.metastore.uris", args[0]);
        System.setProperty(PASSWORD, args[2]);
        System.setProperty("hive.server2.custom.authentication.class", LoopbackHiveServer.class.getName());
        HiveConf conf = HivePrompt.localConf(args[0]);
        conf.set("hive.server2.thrift.bind.host", "127.0.0.1");
        conf.set("hive.server2.thrift.port", args[1]);
        conf.set("hive.server2.thrift.http.port", args[1]);
        if (conf.get("hive.server2.authentication").equals("NONE")) {
            conf.set("hive.server2.authentication", args[2].isEmpty() ? "NOSASL" : "CUSTOM");
        }
        conf.set("hive.server2.enable.doAs", "false");
        conf.set("hive.server2.webui.port", "0");
        conf.set("hive.server2.logging.operation.enabled", "false");
        conf.set("hive.scheduled.queries.executor.enabled", "false");
        conf.set("hive.notification.event.poll.interval", "0s");
        conf.set("hive.server2.materializedviews.registry.impl", "DUMMY");
        HiveServer2 server = new HiveServer2();
        server.init(conf);
        server.start();
        Thread.currentThread().join();
    }

    @Override
    public void Authenticate(String user, String password) throws AuthenticationException {
        if (!password.equals(System.getProperty(PASSWORD))) {
            throw new AuthenticationException("wrong password");
        }
    }
}
