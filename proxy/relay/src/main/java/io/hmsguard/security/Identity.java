package io.hmsguard.security;

import java.io.IOException;
import org.apache.hadoop.security.HadoopKerberosName;

/** A client whose name has been proved. */
public record Identity(String user, boolean byToken) {
    /** By the site's {@code auth_to_local}. */
    static String shortName(String principal) throws IOException {
        return new HadoopKerberosName(principal).getShortName();
    }
}
