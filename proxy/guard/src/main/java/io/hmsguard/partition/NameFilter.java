package io.hmsguard.partition;

import static java.util.stream.Collectors.toSet;

import io.hmsguard.metastore.Selector;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Picks, from all of a table's names, those that a selector means. Pacing filters the full list because only that list
 * comes in the database's own order.
 */
interface NameFilter {
    /** Whether a name is selected. */
    enum Answer {
        YES,
        NO,
        /** It depends on the metastore's version and settings. */
        UNSURE
    }

    Answer test(ByteBuffer name);

    /** Empty for selectors that only the metastore can evaluate. */
    static Optional<NameFilter> of(Selector selector) {
        if (selector instanceof Selector.All) {
            return Optional.of(name -> Answer.YES);
        } else if (selector instanceof Selector.Names byName) {
            Set<ByteBuffer> wanted = byName.names().binaries().collect(toSet());
            return Optional.of(name -> wanted.contains(name) ? Answer.YES : Answer.NO);
        } else if (selector instanceof Selector.Spec spec
                && spec.values().stream().allMatch(NameFilter::needsNoEscaping)) {
            return Optional.of(name -> match(spec.values(), Value.text(name).split("/", -1)));
        }
        return Optional.empty();
    }

    private static boolean needsNoEscaping(String value) {
        return value.matches("[\\w .-]*");
    }

    /**
     * The metastore matches a spec as a pattern, in which "_" or "." is any character, and the last value of a short
     * spec is a prefix. Only where that gives what equality gives is the result the same on every version.
     */
    private static Answer match(List<String> values, String[] pairs) {
        if (values.size() > pairs.length) {
            return Answer.UNSURE;
        }
        Answer answer = Answer.YES;
        for (int i = 0; i < values.size(); i++) {
            String wanted = values.get(i);
            String actual = pairs[i].substring(pairs[i].indexOf('=') + 1);
            if (!wanted.isEmpty() && !wanted.equals(actual)) {
                boolean isPrefix = i == values.size() - 1 && values.size() < pairs.length;
                if (!resembles(wanted, actual, isPrefix)) {
                    return Answer.NO;
                }
                answer = Answer.UNSURE;
            }
        }
        return answer;
    }

    private static boolean resembles(String wanted, String actual, boolean isPrefix) {
        int[] characters = actual.codePoints().toArray();
        if (isPrefix ? characters.length < wanted.length() : characters.length != wanted.length()) {
            return false;
        }
        for (int i = 0; i < wanted.length(); i++) {
            char expected = wanted.charAt(i);
            if (expected != '_'
                    && expected != '.'
                    && Character.toLowerCase(expected) != Character.toLowerCase(characters[i])) {
                return false;
            }
        }
        return true;
    }
}
