package io.hmsguard.doctor;

import com.google.common.base.Strings;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is known of one key's values, by which a slice is cut into smaller ones that do not overlap. */
sealed interface KeyValueSource {
    /** The sample holds values that the slice is known to have. Gives nothing if there is no way to cut it. */
    List<PartitionRange> cut(PartitionRange slice, boolean isLastKey, List<String> sample);

    /** All of them. */
    record Listed(List<String> values) implements KeyValueSource {
        @Override
        public List<PartitionRange> cut(PartitionRange slice, boolean isLastKey, List<String> sample) {
            List<String> candidates = Stream.concat(values.stream().filter(slice::admits), sample.stream())
                    .toList();
            if (isLastKey && slice.length() == PartitionRange.ANY_LENGTH) {
                return candidates.stream()
                        .map(PartitionRange::lengthOf)
                        .distinct()
                        .map(slice::withLength)
                        .toList();
            }
            String stem = candidates.stream().reduce(Strings::commonPrefix).orElse(slice.prefix());
            return candidates.stream()
                    .map(value -> !value.equals(stem)
                            ? slice.withPrefix(stem + Character.toString(value.codePointAt(stem.length())))
                            : isLastKey ? slice.withPrefix(stem) : slice.withValue(stem))
                    .filter(part -> !part.equals(slice))
                    .distinct()
                    .toList();
        }
    }

    /** More than one call returns. The rest are taken to be written in the same characters, and about as long. */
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
        public List<PartitionRange> cut(PartitionRange slice, boolean isLastKey, List<String> sample) {
            sample.forEach(this::learn);
            if (sample.isEmpty() || PartitionRange.lengthOf(slice.prefix()) == slice.length()) {
                // A guess that matched only other slices' names, by a wildcard. Guessing on from it would never end.
                return List.of();
            } else if (isLastKey && slice.length() == PartitionRange.ANY_LENGTH) {
                return IntStream.rangeClosed(1, longest + SPARE_LENGTH)
                        .mapToObj(slice::withLength)
                        .toList();
            }
            Stream<PartitionRange> exact =
                    isLastKey || slice.prefix().isEmpty() ? Stream.empty() : Stream.of(slice.withValue(slice.prefix()));
            return Stream.concat(
                            exact,
                            alphabet.stream().map(next -> slice.withPrefix(slice.prefix() + Character.toString(next))))
                    .toList();
        }
    }
}
