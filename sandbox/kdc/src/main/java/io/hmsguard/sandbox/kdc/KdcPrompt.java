package io.hmsguard.sandbox.kdc;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/** A KDC on loopback, in the working folder. Commands: {@code keytab FILE PRINCIPAL...} and {@code kinit FILE KEYTAB PRINCIPAL}. */
public final class KdcPrompt {
    private KdcPrompt() {}

    public static void main(String[] args) throws Exception {
        MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), new File("").getAbsoluteFile());
        kdc.start();
        Files.copy(kdc.getKrb5conf().toPath(), Path.of("client-krb5.conf"));
        SqlPrompt.serve(line -> {
            String[] words = line.split(" ", -1);
            if (words[0].equals("keytab")) {
                kdc.createPrincipal(new File(words[1]), Arrays.copyOfRange(words, 2, words.length));
            } else {
                KrbClient client = new KrbClient(kdc.getKrb5conf());
                client.setKdcHost(kdc.getHost());
                client.setKdcTcpPort(kdc.getPort());
                client.setAllowUdp(false);
                client.init();
                client.storeTicket(client.requestTgt(words[3], new File(words[2])), new File(words[1]));
            }
            return List.of();
        });
    }
}
