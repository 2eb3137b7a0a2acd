package io.hmsguard.cli;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.hmsguard.config.Values;
import io.hmsguard.metastore.TableName;
import io.hmsguard.schema.Compatibility;
import io.hmsguard.settings.NotifySettings;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Lets flags take values in the same forms, and with the same errors, as files do. */
final class Converters {
    private Converters() {}

    private abstract static class ParsingConverter<T> implements ITypeConverter<T> {
        private final Function<String, T> parser;

        ParsingConverter(Function<String, T> parser) {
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

    static final class ListenAddress extends ParsingConverter<HostAndPort> {
        ListenAddress() {
            super(Values::hostAndPort);
        }
    }

    static final class AdminUrl extends ParsingConverter<URI> {
        AdminUrl() {
            super(text -> NotifySettings.httpUrl(text.contains("://") ? text : "http://" + Values.hostAndPort(text)));
        }
    }

    static final class MetastoreUri extends ParsingConverter<HostAndPort> {
        MetastoreUri() {
            super(text -> Values.metastoreUris(text).get(0));
        }
    }

    static final class QualifiedTable extends ParsingConverter<TableName> {
        QualifiedTable() {
            super(TableName::parse);
        }
    }

    static final class IpAddress extends ParsingConverter<InetAddress> {
        IpAddress() {
            super(InetAddresses::forString);
        }
    }

    static final class WholeNumber extends ParsingConverter<Long> {
        WholeNumber() {
            super(Values::number);
        }
    }

    static final class CompatibilityKind extends ParsingConverter<Compatibility> {
        CompatibilityKind() {
            super(Values.oneOf(Compatibility.class));
        }
    }

    static final class TimeSpan extends ParsingConverter<Duration> {
        TimeSpan() {
            super(Values::duration);
        }
    }
}
