package io.hmsguard.sandbox;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/** The real bytes of {@code day <= VALUE}: in a form that the metastore can turn into SQL, and in one that it cannot. */
public record DayExpression(ByteBuffer pushable, ByteBuffer unpushable) {
    public static List<DayExpression> upTo(String... days) throws IOException {
        try (Scratch scratch = Scratch.create("expressions");
                Child child = Child.start(
                        Child.jvm(
                                Child.thisJava(),
                                HiveVersion.HIVE_4_0.module,
                                scratch.path(),
                                Metastore.QUICK_START,
                                "io.hmsguard.sandbox.metastore4.ExpressionWriter",
                                days),
                        scratch.path().resolve("log"))) {
            if (child.process().onExit().join().exitValue() != 0) {
                throw new IOException("could not write the expressions:\n" + child.log());
            }
            List<ByteBuffer> bytes = Files.readAllLines(scratch.path().resolve("expressions")).stream()
                    .map(line -> ByteBuffer.wrap(Base64.getDecoder().decode(line)))
                    .toList();
            return IntStream.range(0, days.length)
                    .mapToObj(i -> new DayExpression(bytes.get(2 * i), bytes.get(2 * i + 1)))
                    .toList();
        }
    }
}
