package io.hmsguard.metastore;

import java.util.Arrays;
import java.util.List;

/** The form of a partition's name: {@code key=value/key=value}, with special characters escaped. */
public final class PartitionNames {
    private PartitionNames() {}

    public static List<String> keys(String name) {
        return Arrays.stream(name.split("/", -1))
                .map(pair -> pair.split("=", 2)[0])
                .toList();
    }
}
