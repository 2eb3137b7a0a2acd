package io.hmsguard.metastore;

import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.List;

/** How a call picks partitions from its table. */
public sealed interface Selector {
    All ALL = new All();

    /** A longer filter or expression is not read, which would take several copies, and counts as the whole table. */
    int MAX_FILTER_BYTES = 4 << 20;

    /** Describes the selector for people, with its filter or partial spec if it has one. */
    String describe();

    /** Returns a cache key, which is equal for equal selectors of one kind. */
    ByteBuffer identity();

    /** Every partition, however the call said so. */
    record All() implements Selector {
        @Override
        public String describe() {
            return "all partitions";
        }

        @Override
        public ByteBuffer identity() {
            return ByteBuffer.allocate(0);
        }
    }

    /** Values for the leading keys, where an empty one matches anything. */
    record Spec(List<String> values) implements Selector {
        @Override
        public String describe() {
            return values.stream()
                    .map(value -> value.isEmpty() ? "*" : value)
                    .toList()
                    .toString();
        }

        @Override
        public ByteBuffer identity() {
            return Value.strings(values).bytes();
        }
    }

    /** Text in the metastore's filter language. */
    record Filter(String text) implements Selector {
        @Override
        public String describe() {
            return text;
        }

        @Override
        public ByteBuffer identity() {
            return Value.string(text).bytes();
        }
    }

    /** A {@code PartitionsByExprRequest}. Its expression is a serialised Java object, which the guard never opens. */
    record Expression(Struct request) implements Selector {
        @Override
        public String describe() {
            return "a Hive expression";
        }

        @Override
        public ByteBuffer identity() {
            return request.toValue().bytes();
        }
    }

    /** A {@code PartitionValuesRequest} with no filter, whose rows may be far fewer than the partitions. */
    record PartitionValues(Struct request) implements Selector {
        @Override
        public String describe() {
            return "all key values";
        }

        @Override
        public ByteBuffer identity() {
            return request.toValue().bytes();
        }
    }

    /** Partition names. The metastore drops repeated and unknown ones. */
    record Names(Elements names) implements Selector {
        @Override
        public String describe() {
            return "partitions by name";
        }

        @Override
        public ByteBuffer identity() {
            return names.bytes();
        }
    }
}
