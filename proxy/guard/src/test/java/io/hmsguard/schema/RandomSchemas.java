package io.hmsguard.schema;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Seeded record schemas that use every Avro type, and the logical types that Hive knows or ignores. */
final class RandomSchemas {
    private static final List<String> SCALARS = List.of(
            "'null'",
            "'boolean'",
            "'int'",
            "'long'",
            "'float'",
            "'double'",
            "'bytes'",
            "'string'",
            "{'type':'int','logicalType':'date'}",
            "{'type':'int','logicalType':'DATE'}",
            "{'type':'int','logicalType':'time-millis'}",
            "{'type':'long','logicalType':'timestamp-millis'}",
            "{'type':'long','logicalType':'timestamp-micros'}",
            "{'type':'string','logicalType':'uuid'}",
            "{'type':'string','logicalType':'char','maxLength':7}",
            "{'type':'string','logicalType':'VarChar','maxLength':'300'}",
            "{'type':'bytes','logicalType':'decimal','precision':38,'scale':4}",
            "{'type':'bytes','logicalType':'Decimal','precision':'9'}");

    private final Random random;
    private final List<String> defined = new ArrayList<>();
    private int names;

    private RandomSchemas(long seed) {
        random = new Random(seed);
    }

    static String of(long seed) {
        return new RandomSchemas(seed).record(0).replace('\'', '"');
    }

    private String record(int depth) {
        String name = "R" + names++;
        StringJoiner fields = new StringJoiner(",");
        for (int i = random.nextInt(5); i >= 0; i--) {
            String doc = random.nextBoolean() ? "" : ",'doc':'Größe, \\'" + i + "\\'\\n'";
            fields.add("{'name':'" + (random.nextBoolean() ? "Field" : "f_") + i + "','type':" + type(depth + 1) + doc
                    + "}");
        }
        return define(name, "{'type':'record','name':'" + name + "','fields':[" + fields + "]}");
    }

    private String define(String name, String type) {
        defined.add(name);
        return type;
    }

    private String type(int depth) {
        return switch (random.nextInt(depth > 3 ? 1 : 7)) {
            case 0, 1 -> SCALARS.get(random.nextInt(SCALARS.size()));
            case 2 -> union(depth);
            case 3 -> "{'type':'array','items':" + type(depth + 1) + "}";
            case 4 -> "{'type':'map','values':" + type(depth + 1) + "}";
            default -> named(depth);
        };
    }

    private String named(int depth) {
        String name = "N" + names++;
        return switch (random.nextInt(defined.isEmpty() ? 3 : 4)) {
            case 0 -> record(depth);
            case 1 -> define(name, "{'type':'enum','name':'" + name + "','symbols':['A','B']}");
            case 2 ->
                define(name, "{'type':'fixed','name':'" + name + "','size':8,'logicalType':'decimal','precision':9}");
            default -> "'" + defined.get(random.nextInt(defined.size())) + "'";
        };
    }

    private String union(int depth) {
        List<String> branches =
                new ArrayList<>(List.of("'null'", "'string'", "{'type':'int','logicalType':'date'}", "named"));
        Collections.shuffle(branches, random);
        return branches.stream()
                .limit(1 + random.nextInt(4))
                .map(branch -> branch.equals("named") ? named(depth + 1) : branch)
                .collect(Collectors.joining(",", "[", "]"));
    }
}
