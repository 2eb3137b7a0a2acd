package io.hmsguard.incident;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Turns whatever was pasted into the search, such as a chat message or an engine's stack trace, into a few words. */
public final class PastedText {
    private static final int MAX_WORDS = 12;
    private static final int MAX_LENGTH = 300;
    private static final int MAX_CANDIDATES = 200;

    /** A text of more words than this is a message, unless an incident has them all. */
    private static final int TYPED_WORDS = 4;

    /** Terminals and chats wrap lines anywhere, even inside the id, and put marks before them. */
    private static final Pattern NAMED_ID =
            Pattern.compile("incident[\\s\\h>|:#/]{1,200}+((?:[0-9a-f][\\s\\h>|]{0,200}+){9}[0-9a-f])\\b");

    private static final Pattern BARE_ID = Pattern.compile("\\b[0-9a-f]{10}\\b");
    private static final Pattern NAME = Pattern.compile("\\w++(?:\\.\\w++)?");

    /** Hive 4 says only this when it has dropped the refusal of a batch of names. */
    private static final Pattern DROPPED_BY_HIVE = Pattern.compile("number of retry attempts \\d+ exhausted");

    private PastedText() {}

    /** Returns an incident's id if the text has one, and otherwise the words to search for. */
    public static String toSearch(Handle handle, String pasted) {
        String text = pasted.toLowerCase(Locale.ROOT);
        List<String> named = NAMED_ID.matcher(text)
                .results()
                .map(id -> id.group(1).replaceAll("\\W", ""))
                .limit(MAX_CANDIDATES)
                .toList();
        Optional<String> id = Stream.concat(
                        named.stream(), BARE_ID.matcher(text).results().map(MatchResult::group))
                .distinct()
                .limit(MAX_CANDIDATES)
                .filter(candidate -> IncidentTable.find(handle, candidate).isPresent())
                .findFirst()
                .or(() -> named.stream().findFirst());
        if (id.isPresent()) {
            return id.get();
        }
        List<String> words = wordsOf(Ascii.truncate(pasted.strip(), MAX_LENGTH, ""));
        String typed = String.join(" ", words);
        if (DROPPED_BY_HIVE.matcher(text).find()) {
            return ("refused get_partitions_by_names " + tableIn(handle, text).orElse("")).strip();
        } else if (words.size() <= TYPED_WORDS || IncidentTable.anyHas(handle, typed)) {
            return typed;
        }
        return tableIn(handle, text).orElse(typed);
    }

    static List<String> wordsOf(String text) {
        return Splitter.on(CharMatcher.whitespace())
                .omitEmptyStrings()
                .splitToStream(text)
                .limit(MAX_WORDS)
                .toList();
    }

    /** Returns the first table in the text that has an incident. A refusal's own table goes before the query's others. */
    private static Optional<String> tableIn(Handle handle, String text) {
        Set<String> tables = IncidentTable.tables(handle);
        String fromRefusal = text.substring(Math.max(0, text.indexOf("hms-guard:")));
        return Stream.of(fromRefusal, text)
                .flatMap(part ->
                        NAME.matcher(CharMatcher.anyOf("`\"").removeFrom(part)).results())
                .map(MatchResult::group)
                .filter(tables::contains)
                .findFirst();
    }
}
