package io.hmsguard.doctor;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The partitions whose first keys have the fixed values, and whose next key starts with the prefix. All text is
 * escaped as in partition names.
 *
 * @param length of that key's value, in code points. The metastore matches the last key whole, so there a prefix needs one
 */
record PartitionRange(List<String> fixed, String prefix, int length) {
    static final int ANY_LENGTH = -1;
    static final PartitionRange ALL = new PartitionRange(List.of(), "", ANY_LENGTH);

    /** The metastore would escape these again, or take them for parts of a regular expression. */
    private static final CharMatcher UNSAFE = CharMatcher.ascii()
            .and(CharMatcher.forPredicate(Character::isLetterOrDigit)
                    .or(CharMatcher.anyOf("-_ "))
                    .negate());

    static int lengthOf(String value) {
        return value.codePointCount(0, value.length());
    }

    int key() {
        return fixed.size();
    }

    PartitionRange withPrefix(String longer) {
        return new PartitionRange(fixed, longer, length);
    }

    PartitionRange withLength(int exactly) {
        return new PartitionRange(fixed, prefix, exactly);
    }

    PartitionRange withValue(String value) {
        return new PartitionRange(
                Stream.concat(fixed.stream(), Stream.of(value)).toList(), "", ANY_LENGTH);
    }

    /**
     * Returns a spec that matches this range and perhaps more: a dot is any character, and a short spec is a prefix.
     */
    List<String> spec() {
        String open = prefix + ".".repeat(Math.max(0, length - lengthOf(prefix)));
        return Stream.concat(fixed.stream(), Stream.of(open))
                .map(value -> UNSAFE.replaceFrom(value, '.'))
                .toList();
    }

    boolean admits(String value) {
        return value.startsWith(prefix) && (length == ANY_LENGTH || lengthOf(value) == length);
    }

    /** Returns the value of the first key that is not fixed, if the name is in this range. */
    Optional<String> valueIn(String name) {
        List<String> values = new ArrayList<>();
        for (String pair : Splitter.on('/').split(name)) {
            values.add(pair.substring(pair.indexOf('=') + 1));
        }
        return values.size() > key() && values.subList(0, key()).equals(fixed) && admits(values.get(key()))
                ? Optional.of(values.get(key()))
                : Optional.empty();
    }
}
