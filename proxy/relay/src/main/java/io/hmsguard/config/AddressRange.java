package io.hmsguard.config;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import java.math.BigInteger;
import java.net.InetAddress;

/** One IP address, or a network in CIDR form. */
public record AddressRange(InetAddress network, int prefixLength) {
    /** Accepts only literal addresses, so it never makes a DNS lookup. */
    public static AddressRange parse(String text) {
        String[] parts = text.split("/", 2);
        if (InetAddresses.isInetAddress(parts[0])) {
            InetAddress network = InetAddresses.forString(parts[0]);
            if (parts.length == 1 && network.isAnyLocalAddress()) {
                throw new IllegalArgumentException(
                        Values.quote(text) + " is no client's address; for every address, write " + text + "/0");
            }
            Integer length = parts.length == 1 ? Integer.valueOf(bits(network)) : Ints.tryParse(parts[1]);
            if (length != null && length >= 0 && length <= bits(network)) {
                return new AddressRange(network, length);
            }
        }
        throw new IllegalArgumentException(
                Values.quote(text) + " is not an IP address or range; write it like 192.0.2.7 or 192.0.2.0/24");
    }

    public boolean contains(InetAddress address) {
        return bits(address) == bits(network) && prefix(address).equals(prefix(network));
    }

    private BigInteger prefix(InetAddress address) {
        return InetAddresses.toBigInteger(address).shiftRight(bits(address) - prefixLength);
    }

    private static int bits(InetAddress address) {
        return Byte.SIZE * address.getAddress().length;
    }

    @Override
    public String toString() {
        return InetAddresses.toAddrString(network) + (prefixLength == bits(network) ? "" : "/" + prefixLength);
    }
}
