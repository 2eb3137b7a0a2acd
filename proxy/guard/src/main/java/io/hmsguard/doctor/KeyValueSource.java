package io.hmsguard.doctor;

import com.google.common.base.Strings;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The known values of one key, by which a range is cut into smaller ranges that do not overlap. */
sealed interface KeyValueSource {
    /** Returns nothing if the range cannot be cut. The sample holds values that the range is known to have. */
    List<PartitionRange> cut(PartitionRange range, boolean isLastKey, List<String> sample);

    /** A key whose values are all known. */
    record Listed(List<String> values) implements KeyValueSource {
        @Override
        public List<PartitionRange> cut(PartitionRange range, boolean isLastKey, List<String> sample) {
            List<String> candidates = Stream.concat(values.stream().filter(range::admits), sample.stream())
                    .toList();
            if (isLastKey && range.length() == PartitionRange.ANY_LENGTH) {
                return candidates.stream()
                        .map(PartitionRange::lengthOf)
                        .distinct()
                        .map(range::withLength)
                        .toList();
            }
            String stem = candidates.stream().reduce(Strings::commonPrefix).orElse(range.prefix());
            return candidates.stream()
                    .map(value -> !value.equals(stem)
                            ? range.withPrefix(stem + Character.toString(value.codePointAt(stem.length())))
                            : isLastKey ? range.withPrefix(stem) : range.withValue(stem))
                    .filter(part -> !part.equals(range))
                    .distinct()
                    .toList();
        }
    }

    /** A key with more values than one call returns. The rest are assumed to have like characters and lengths. */
    final class Guessed implements KeyValueSource {
        private static final int SPARE_LENGTH = 8;

        private final NavigableSet<Integer> alphabet = new TreeSet<>();
        private int longest;

        Guessed(List<String> some) {
            some.forEach(this::learn);
        }

        private void learn(String value) {
            longest = Math.max(longest, PartitionRange.lengthOf(value));
            value.codePoints().forEach(character -> {
                if (alphabet.add(character)) {
                    addRangeAround(character, '0', '9');
                    addRangeAround(character, 'a', 'z');
                    addRangeAround(character, 'A', 'Z');
                }
            });
        }

        private void addRangeAround(int character, char first, char last) {
            if (character >= first && character <= last) {
                IntStream.rangeClosed(first, last).forEach(alphabet::add);
            }
        }

        @Override
        public List<PartitionRange> cut(PartitionRange range, boolean isLastKey, List<String> sample) {
            sample.forEach(this::learn);
            if (sample.isEmpty() || PartitionRange.lengthOf(range.prefix()) == range.length()) {
                // This guess matched only other ranges' names, by a wildcard. Refining it would never end.
                return List.of();
            } else if (isLastKey && range.length() == PartitionRange.ANY_LENGTH) {
                return IntStream.rangeClosed(1, longest + SPARE_LENGTH)
                        .mapToObj(range::withLength)
                        .toList();
            }
            Stream<PartitionRange> exact =
                    isLastKey || range.prefix().isEmpty() ? Stream.empty() : Stream.of(range.withValue(range.prefix()));
            return Stream.concat(
                            exact,
                            alphabet.stream().map(next -> range.withPrefix(range.prefix() + Character.toString(next))))
                    .toList();
        }
    }
}
