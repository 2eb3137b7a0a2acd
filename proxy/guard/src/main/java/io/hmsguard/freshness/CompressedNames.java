package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** Holds partition names compressed, one to a line, so that millions fit in the heap. Hive escapes line breaks. */
final class CompressedNames {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final PrintWriter writer = new PrintWriter(new DeflaterOutputStream(bytes), false, UTF_8);

    void add(String name) {
        writer.println(name);
    }

    /** No name can be added after this call. */
    Iterator<String> read() {
        writer.close();
        InflaterInputStream text = new InflaterInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        return new BufferedReader(new InputStreamReader(text, UTF_8)).lines().iterator();
    }
}
