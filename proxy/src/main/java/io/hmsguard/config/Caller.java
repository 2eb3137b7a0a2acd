package io.hmsguard.config;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;

/** Who is asking. The user is the client's own claim, made by {@code set_ugi}. */
public record Caller(String user, InetAddress address) {
    /** The user of a connection that has not named one. Rules can list it. */
    public static final String NO_USER = "(none)";

    public String addressText() {
        return InetAddresses.toAddrString(address);
    }
}
