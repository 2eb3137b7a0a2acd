package io.hmsguard.flume.envelope;

import java.util.List;
import org.apache.avro.Schema;

/** What an envelope's {@code data} holds: one datum, or a container file. */
final class Payload {
    private Payload() {}

    /** Returns the records, each as one whole datum of the named schema. */
    static List<byte[]> records(byte[] data, Schema named, MessageLimits limits) throws Rejection {
        DatumCheck check = new DatumCheck(named, "the named schema", limits);
        if (!Container.startsLikeOne(data)) {
            return check.split(data, 1);
        }
        try {
            Container container = Container.read(data, limits);
            return container.schema.equals(named)
                    ? container.records
                    : new Conversion(container.schema, named, limits).apply(container.records, check);
        } catch (Rejection asContainer) {
            // A datum may start with a container's four bytes by chance.
            try {
                return check.split(data, 1);
            } catch (Rejection asDatum) {
                throw asContainer;
            }
        }
    }
}
