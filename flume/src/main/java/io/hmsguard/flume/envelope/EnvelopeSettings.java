package io.hmsguard.flume.envelope;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flume.Context;
import org.apache.flume.conf.ConfigurationException;

/** The interceptor's parameters. All mistakes are reported together, misspelt names among them. */
final class EnvelopeSettings {
    private static final int MAX_LIMIT = 1_000_000_000;

    final SchemaFiles schemaFiles;
    final String schemaAttribute;
    final String prefix;
    final List<String> pathAttributes;
    final MessageLimits limits;

    EnvelopeSettings(Context context) {
        Reader reader = new Reader(context);
        schemaAttribute = reader.text("schemaAttribute", "schema");
        prefix = reader.text("prefix", "argo_");
        pathAttributes = Arrays.stream(reader.text("pathAttributes", "").split("[\\s,]+"))
                .filter(key -> !key.isEmpty())
                .collect(Collectors.toList());
        limits = new MessageLimits(
                reader.limit("maxRecords", 1000),
                reader.limit("maxBytes", 4 << 20),
                reader.limit("maxValues", 1_000_000));
        String schemaUrl = reader.text("schemaURL", "");
        reader.noteUnknownNames();
        try {
            schemaFiles = SchemaFiles.at(schemaUrl);
        } catch (IllegalArgumentException e) {
            reader.problems.add("schemaURL must be the URL of a folder, such as hdfs://prod/schemas/clicks or"
                    + " file:///etc/flume/schemas");
            throw reader.failure();
        }
        if (!reader.problems.isEmpty()) {
            throw reader.failure();
        }
    }

    private static final class Reader {
        private final Context context;
        private final Set<String> known = new TreeSet<>();
        private final List<String> problems = new ArrayList<>();

        Reader(Context context) {
            this.context = context;
        }

        String text(String name, String fallback) {
            known.add(name);
            return context.getString(name, fallback);
        }

        int limit(String name, int fallback) {
            String text = text(name, Integer.toString(fallback));
            if (text.matches("[1-9][0-9]{0,9}") && Long.parseLong(text) <= MAX_LIMIT) {
                return Integer.parseInt(text);
            }
            problems.add(name + " must be a whole number from 1 to " + MAX_LIMIT + ", not \"" + text + "\"");
            return fallback;
        }

        void noteUnknownNames() {
            for (String name : new TreeSet<>(context.getParameters().keySet())) {
                if (!name.equals("type") && !known.contains(name)) {
                    problems.add(name + " is not a parameter: use one of " + String.join(", ", known));
                }
            }
        }

        ConfigurationException failure() {
            return new ConfigurationException("The envelope interceptor cannot start: " + String.join("; ", problems));
        }
    }
}
