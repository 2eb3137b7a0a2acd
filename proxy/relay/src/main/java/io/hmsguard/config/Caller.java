package io.hmsguard.config;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.util.Set;

/** Who is asking. Unless it is authenticated, the user is the client's own claim, made by {@code set_ugi}. */
public record Caller(String user, InetAddress address, boolean authenticated, Set<String> groups) {
    /** A connection that has not named a user has this one, which rules can match. */
    public static final String NO_USER = "(none)";

    public Caller(String user, InetAddress address) {
        this(user, address, false, Set.of());
    }

    public static Caller authenticated(String user, InetAddress address) {
        return new Caller(user, address, true, Set.of());
    }

    /** Groups are looked up only while some rule asks about them. */
    public Caller inGroups(Set<String> known) {
        return new Caller(user, address, authenticated, Set.copyOf(known));
    }

    public String addressText() {
        return InetAddresses.toAddrString(address);
    }
}
