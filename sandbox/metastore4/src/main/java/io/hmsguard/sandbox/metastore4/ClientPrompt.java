package io.hmsguard.sandbox.metastore4;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.jspecify.annotations.Nullable;

/** Hive's own client, a command a line. Words have single spaces between them. */
public final class ClientPrompt {
    private UserGroupInformation user = UserGroupInformation.createRemoteUser("nobody");
    private @Nullable HiveMetaStoreClient client;
    private @Nullable SteadyReader reader;

    private ClientPrompt() {}

    public static void main(String[] args) throws IOException {
        ClientPrompt prompt = new ClientPrompt();
        SqlPrompt.serve(line -> {
            try {
                return List.of(String.valueOf(
                        prompt.user.doAs((PrivilegedExceptionAction<Object>) () -> prompt.run(line.split(" ", -1)))));
            } catch (UndeclaredThrowableException e) {
                throw new IOException(e.getUndeclaredThrowable().toString(), e);
            }
        });
    }

    private Object run(String[] words) throws IOException, TException {
        switch (words[0]) {
            case "login" -> user = UserGroupInformation.loginUserFromKeytabAndReturnUGI(words[1], words[2]);
            case "claim" -> user = UserGroupInformation.createRemoteUser(words[1]);
            case "use-token" -> {
                Token<TokenIdentifier> token = new Token<>();
                token.decodeFromUrlString(words[1]);
                user = UserGroupInformation.createRemoteUser("holder");
                user.addToken(token);
            }
            case "connect" -> connect(words);
            case "keep-reading" -> reader = new SteadyReader(words[1], words[2], words[3]);
            case "reads" -> {
                return Objects.requireNonNull(reader, "not reading").report();
            }
            default -> {
                return call(Objects.requireNonNull(client, "not connected"), words);
            }
        }
        return "";
    }

    /** A URI, and then settings as NAME=VALUE. */
    private void connect(String[] words) throws MetaException {
        if (client != null) {
            client.close();
            client = null;
        }
        Configuration conf = MetastoreConf.newMetastoreConf();
        conf.set("metastore.thrift.uris", words[1]);
        conf.set("metastore.connect.retries", "1");
        conf.set("metastore.client.connect.retry.delay", "0s");
        conf.set("metastore.token.signature", "");
        conf.set("metastore.client.cache.v2.enabled", "false");
        Arrays.stream(words)
                .skip(2)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> conf.set(setting[0], setting[1]));
        client = new HiveMetaStoreClient(conf);
    }

    private static Object call(HiveMetaStoreClient hive, String[] words) throws TException {
        return switch (words[0]) {
            case "table" ->
                hive.getTable(new GetTableRequest(words[1], words[2])).getParameters();
            case "list" -> hive.listPartitions(words[1], words[2], (short) -1).size();
            case "skim" -> skim(new TBinaryProtocol(hive.getTTransport()), words[1], words[2]);
            case "touch" -> {
                Table table = hive.getTable(new GetTableRequest(words[1], words[2]));
                table.putToParameters("ballast", "x".repeat(Integer.parseInt(words[3])));
                hive.alter_table(words[1], words[2], table);
                yield hive.getTable(new GetTableRequest(words[1], words[2]))
                        .getParameters()
                        .getOrDefault("ballast", "")
                        .length();
            }
            case "set-ugi" ->
                new ThriftHiveMetastore.Client(new TBinaryProtocol(hive.getTTransport()))
                        .set_ugi(words[1], new ArrayList<>());
            case "token" -> hive.getDelegationToken(words[1], words[2]);
            case "renew" -> hive.renewDelegationToken(words[1]);
            case "cancel" -> {
                hive.cancelDelegationToken(words[1]);
                yield "";
            }
            default -> throw new IllegalArgumentException("no such command: " + words[0]);
        };
    }

    /** Lists a table one partition at a time, and returns how many there are and the bytes that they take. */
    private static String skim(TProtocol protocol, String database, String table) throws TException {
        new ThriftHiveMetastore.Client(protocol).send_get_partitions(database, table, (short) -1);
        protocol.readMessageBegin();
        protocol.readFieldBegin();
        int count = protocol.readListBegin().size;
        long bytes = 0;
        TSerializer serializer = new TSerializer();
        for (int i = 0; i < count; i++) {
            Partition partition = new Partition();
            partition.read(protocol);
            bytes += serializer.serialize(partition).length;
        }
        protocol.readFieldBegin();
        return count + " " + bytes;
    }
}
