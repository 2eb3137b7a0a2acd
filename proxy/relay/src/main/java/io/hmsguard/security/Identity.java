package io.hmsguard.security;

import java.io.IOException;
import org.apache.hadoop.security.HadoopKerberosName;

/** An authenticated client. */
public record Identity(String user, Proof proof) {
    public enum Proof {
        TICKET,
        TOKEN,
        PASSWORD
    }

    /** Maps a principal to a user by the site's {@code auth_to_local} rules. */
    static String shortName(String principal) throws IOException {
        return new HadoopKerberosName(principal).getShortName();
    }
}
