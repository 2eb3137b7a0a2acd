package io.hmsguard.cli;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.Compatibility;
import java.net.InetAddress;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Lets flags take values in the same forms, and with the same errors, as files do. */
final class Converters {
    private Converters() {}

    private abstract static class Parsing<T> implements ITypeConverter<T> {
        private final Function<String, T> parser;

        Parsing(Function<String, T> parser) {
            this.parser = parser;
        }

        @Override
        public T convert(String text) {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(String.valueOf(e.getMessage()));
            }
        }
    }

    static final class Listen extends Parsing<HostAndPort> {
        Listen() {
            super(Values::hostAndPort);
        }
    }

    static final class MetastoreUri extends Parsing<HostAndPort> {
        MetastoreUri() {
            super(text -> Values.metastoreUris(text).get(0));
        }
    }

    static final class Table extends Parsing<TableName> {
        Table() {
            super(TableName::parse);
        }
    }

    static final class Address extends Parsing<InetAddress> {
        Address() {
            super(InetAddresses::forString);
        }
    }

    static final class WholeNumber extends Parsing<Long> {
        WholeNumber() {
            super(Values::number);
        }
    }

    static final class CompatibilityKind extends Parsing<Compatibility> {
        CompatibilityKind() {
            super(Values.oneOf(Compatibility.class));
        }
    }

    static final class Span extends Parsing<Duration> {
        Span() {
            super(Values::duration);
        }
    }
}
