package io.hmsguard.flume.envelope;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Resolver;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.io.ResolvingDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a container's records in the named schema, by Avro's rules of resolution. It refuses what those allow in
 * silence: dropping a field, replacing a symbol by a default, and reading a value as another logical type or scale.
 */
final class Conversion {
    private final Schema written;
    private final Schema named;
    private final Limits limits;

    Conversion(Schema written, Schema named, Limits limits) {
        this.written = written;
        this.named = named;
        this.limits = limits;
    }

    /** The records must have passed a {@link DatumCheck} of their own schema: Avro's decoder trusts its input. */
    List<byte[]> apply(List<byte[]> records, DatumCheck namedCheck) throws Rejection {
        try {
            Schema renamed = Schema.applyAliases(written, named);
            checkLossless(Resolver.resolve(renamed, named), Collections.newSetFromMap(new IdentityHashMap<>()));
            CountingReader reader = new CountingReader(renamed);
            DatumWriter<Object> writer = new GenericDatumWriter<>(named);
            List<byte[]> converted = new ArrayList<>();
            long bytes = 0;
            for (byte[] record : records) {
                ByteArrayOutputStream out = new ByteArrayOutputStream();
                writer.write(reader.decode(record), EncoderFactory.get().directBinaryEncoder(out, null));
                bytes += out.size();
                limits.checkBytes(bytes, "the payload, in the named schema,");
                converted.addAll(namedCheck.split(out.toByteArray(), 1));
            }
            return converted;
        } catch (IOException | RuntimeException e) {
            if (e.getCause() instanceof Rejection) {
                throw (Rejection) e.getCause();
            }
            throw mismatch(String.valueOf(e.getMessage()));
        }
    }

    private static Rejection mismatch(String problem) {
        return Rejection.badPayload("the container's records do not fit the named schema: " + problem);
    }

    private static void checkLossless(Resolver.Action step, Set<Resolver.Action> seen) throws Rejection {
        if (!seen.add(step)) {
            return;
        } else if (step instanceof Resolver.RecordAdjust) {
            Resolver.Action[] fields = ((Resolver.RecordAdjust) step).fieldActions;
            for (int i = 0; i < fields.length; i++) {
                if (fields[i] instanceof Resolver.Skip) {
                    throw mismatch("the field \""
                            + step.writer.getFields().get(i).name() + "\" would be lost; name a schema that has it");
                }
                checkLossless(fields[i], seen);
            }
        } else if (step instanceof Resolver.WriterUnion) {
            for (Resolver.Action branch : ((Resolver.WriterUnion) step).actions) {
                checkLossless(branch, seen);
            }
        } else if (step instanceof Resolver.ReaderUnion) {
            checkLossless(((Resolver.ReaderUnion) step).actualAction, seen);
        } else if (step instanceof Resolver.Container) {
            checkLossless(((Resolver.Container) step).elementAction, seen);
        } else if (step instanceof Resolver.EnumAdjust && step.reader.getEnumDefault() != null) {
            for (String symbol : step.writer.getEnumSymbols()) {
                if (!step.reader.hasEnumSymbol(symbol)) {
                    throw mismatch("the symbol " + symbol + " would be read as " + step.reader.getEnumDefault());
                }
            }
        } else if (!(step instanceof Resolver.ErrorAction) && changesMeaning(step.writer, step.reader)) {
            throw mismatch(step.writer + " would be read as " + step.reader);
        }
    }

    private static boolean changesMeaning(Schema from, Schema to) {
        return !Objects.equals(from.getProp("logicalType"), to.getProp("logicalType"))
                || !scale(from).equals(scale(to));
    }

    private static String scale(Schema type) {
        return Objects.toString(type.getObjectProp("scale"), "0");
    }

    /** Counts values as it builds them, since defaults can make many out of few. */
    private final class CountingReader extends GenericDatumReader<Object> {
        // Its own, because Avro's shared cache would keep one for every message's schema.
        private final ResolvingDecoder decoder;
        private long values;

        CountingReader(Schema renamed) throws IOException {
            super(renamed, named);
            decoder = DecoderFactory.get().resolvingDecoder(renamed, named, null);
        }

        Object decode(byte[] record) throws IOException {
            decoder.configure(DecoderFactory.get().binaryDecoder(record, null));
            Object datum = read(null, named, decoder);
            decoder.drain();
            return datum;
        }

        @Override
        protected Object readWithoutConversion(@Nullable Object old, Schema expected, ResolvingDecoder in)
                throws IOException {
            try {
                limits.checkValues(expected.isUnion() ? values : ++values);
            } catch (Rejection e) {
                throw new IOException(e);
            }
            return super.readWithoutConversion(old, expected, in);
        }
    }
}
