package io.hmsguard.split;

import static java.util.stream.Collectors.toSet;

import io.hmsguard.metastore.Selector;
import io.hmsguard.wire.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Picks, from all of a table's names, those that a selector means. A split listing filters the full list because only that list
 * comes in the database's own order.
 */
interface NameFilter {
    /** A set of more names would take much of the heap. */
    int MOST_NAMES = 1_000_000;

    enum NameMatch {
        YES,
        NO,
        /** Whether the name matches depends on the metastore's version and settings. */
        UNSURE
    }

    NameMatch test(ByteBuffer name);

    /** Returns empty for a selector that only the metastore can evaluate. */
    static Optional<NameFilter> of(Selector selector) {
        if (selector instanceof Selector.All) {
            return Optional.of(name -> NameMatch.YES);
        } else if (selector instanceof Selector.Names byName && byName.names().size() <= MOST_NAMES) {
            Set<ByteBuffer> wanted = byName.names().binaries().collect(toSet());
            return Optional.of(name -> wanted.contains(name) ? NameMatch.YES : NameMatch.NO);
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
     * The metastore matches a spec as a pattern: "_" or "." is any character, and the last value of a short spec is a
     * prefix. Versions differ on this, so a name that matches only as a pattern is unsure.
     */
    private static NameMatch match(List<String> values, String[] pairs) {
        if (values.size() > pairs.length) {
            return NameMatch.UNSURE;
        }
        NameMatch answer = NameMatch.YES;
        for (int i = 0; i < values.size(); i++) {
            String wanted = values.get(i);
            String actual = pairs[i].substring(pairs[i].indexOf('=') + 1);
            if (!wanted.isEmpty() && !wanted.equals(actual)) {
                boolean isPrefix = i == values.size() - 1 && values.size() < pairs.length;
                if (!resembles(wanted, actual, isPrefix)) {
                    return NameMatch.NO;
                }
                answer = NameMatch.UNSURE;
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
