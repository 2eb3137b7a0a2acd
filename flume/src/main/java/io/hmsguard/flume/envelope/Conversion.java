package io.hmsguard.flume.envelope;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.Resolver;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.io.ResolvingDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a container's records in the named schema, by Avro's rules of resolution. It refuses what those allow in
 * silence: dropping a field, replacing a symbol by a default, reading a value as another logical type or scale, and
 * rounding a whole number.
 */
final class Conversion {
    private final Schema written;
    private final Schema named;
    private final MessageLimits limits;
    private boolean mayRound;

    Conversion(Schema written, Schema named, MessageLimits limits) {
        this.written = written;
        this.named = named;
        this.limits = limits;
    }

    /** The records must have passed a {@link DatumCheck} of their own schema: Avro's decoder trusts its input. */
    List<byte[]> apply(List<byte[]> records, DatumCheck namedCheck) throws Rejection {
        try {
            Schema renamed = Schema.applyAliases(written, named);
            checkLossless(Resolver.resolve(renamed, named), Collections.newSetFromMap(new IdentityHashMap<>()));
            CountingReader reader = new CountingReader(renamed, named);
            CountingReader asWritten = mayRound ? new CountingReader(renamed, renamed) : null;
            DatumWriter<Object> writer = new GenericDatumWriter<>(named);
            List<byte[]> converted = new ArrayList<>();
            long bytes = 0;
            for (byte[] record : records) {
                ByteArrayOutputStream out = new ByteArrayOutputStream();
                Object datum = reader.decode(record);
                if (asWritten != null) {
                    checkNotRounded(asWritten.decode(record), datum);
                }
                writer.write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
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

    private void checkLossless(Resolver.Action step, Set<Resolver.Action> seen) throws Rejection {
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
        } else if (step instanceof Resolver.Promote) {
            mayRound |= step.reader.getType() == Schema.Type.FLOAT || step.reader.getType() == Schema.Type.DOUBLE;
        }
    }

    /** Compares a value as it was written with what it has become. */
    private static void checkNotRounded(@Nullable Object before, @Nullable Object after) throws Rejection {
        if (before instanceof GenericRecord && after instanceof GenericRecord) {
            GenericRecord record = (GenericRecord) before;
            for (Schema.Field field : record.getSchema().getFields()) {
                checkNotRounded(record.get(field.pos()), ((GenericRecord) after).get(field.name()));
            }
        } else if (before instanceof List && after instanceof List) {
            for (int i = 0; i < ((List<?>) before).size(); i++) {
                checkNotRounded(((List<?>) before).get(i), ((List<?>) after).get(i));
            }
        } else if (before instanceof Map && after instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) before).entrySet()) {
                checkNotRounded(entry.getValue(), ((Map<?, ?>) after).get(entry.getKey()));
            }
        } else if ((before instanceof Integer || before instanceof Long)
                && (after instanceof Float || after instanceof Double)
                && new BigDecimal(((Number) after).doubleValue())
                                .compareTo(BigDecimal.valueOf(((Number) before).longValue()))
                        != 0) {
            throw mismatch(
                    "a whole number would be rounded to fit a float or double; name a schema that keeps it whole");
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
        // The reader has its own decoder, since Avro's shared cache would keep one for every message's schema.
        private final ResolvingDecoder decoder;
        private long values;

        CountingReader(Schema from, Schema to) throws IOException {
            super(from, to);
            decoder = DecoderFactory.get().resolvingDecoder(from, to, null);
        }

        Object decode(byte[] record) throws IOException {
            decoder.configure(DecoderFactory.get().binaryDecoder(record, null));
            Object datum = read(null, getExpected(), decoder);
            decoder.drain();
            return datum;
        }

        /** Reads bytes whatever class the schema asks for, since a Java string would replace invalid UTF-8. */
        @Override
        protected Object readString(@Nullable Object old, Schema expected, Decoder in) throws IOException {
            return in.readString(null);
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
