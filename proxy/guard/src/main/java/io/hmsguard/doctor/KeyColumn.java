package io.hmsguard.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import com.google.common.hash.Hashing;
import java.time.YearMonth;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One partition key's value in every partition, encoded as a number to save memory. The text is not kept. */
final class KeyColumn {
    static final int NONE = -1;

    private static final Pattern DATE =
            Pattern.compile("((?:19|20|21)\\d\\d)([-/_.]?)(\\d\\d)\\2(\\d\\d)(?:[ T_/-]?\\d\\d.*)?");
    private static final Pattern SMALL_NUMBER = Pattern.compile("\\d{1,4}");
    private static final int LARGEST_SMALL_NUMBER = 9999;

    private final String name;
    private final LongIntHashMap codesByHash = new LongIntHashMap();
    private final IntArrayList codesByRow;

    /** Each code stands for a date as yyyymmdd, a small number, or {@link #NONE}. */
    private final IntArrayList meaningsByCode = new IntArrayList();

    KeyColumn(String name, int expectedRows) {
        this.name = name;
        this.codesByRow = new IntArrayList(expectedRows);
    }

    static long hash(String text) {
        return Hashing.farmHashFingerprint64().hashString(text, UTF_8).asLong();
    }

    void add(String value) {
        long hash = hash(value);
        if (codesByHash.putIfAbsent(hash, meaningsByCode.size())) {
            meaningsByCode.add(meaningOf(value));
        }
        codesByRow.add(codesByHash.get(hash));
    }

    private static int meaningOf(String value) {
        Matcher date = DATE.matcher(value);
        if (date.matches()) {
            return dateOf(
                    Integer.parseInt(date.group(1)), Integer.parseInt(date.group(3)), Integer.parseInt(date.group(4)));
        }
        return SMALL_NUMBER.matcher(value).matches() ? Integer.parseInt(value) : NONE;
    }

    static boolean isDate(String value) {
        return meaningOf(value) > LARGEST_SMALL_NUMBER;
    }

    /** Returns yyyymmdd, or {@link #NONE} if there is no such day. */
    static int dateOf(int year, int month, int day) {
        boolean valid = year > 0
                && month >= 1
                && month <= 12
                && YearMonth.of(year, month).isValidDay(day);
        return valid ? year * 10_000 + month * 100 + day : NONE;
    }

    String name() {
        return name;
    }

    int distinctValues() {
        return meaningsByCode.size();
    }

    int code(int row) {
        return codesByRow.get(row);
    }

    int date(int row) {
        int meaning = meaningsByCode.get(code(row));
        return meaning > LARGEST_SMALL_NUMBER ? meaning : NONE;
    }

    int number(int row) {
        int meaning = meaningsByCode.get(code(row));
        return meaning <= LARGEST_SMALL_NUMBER ? meaning : NONE;
    }

    boolean holdsDates() {
        return inMostRows(row -> date(row) != NONE);
    }

    boolean holdsSmallNumbers() {
        return inMostRows(row -> number(row) != NONE);
    }

    /** Most rows suffice, since real tables have a partition for null and a few mistakes. */
    boolean inMostRows(IntPredicate holds) {
        long rows = IntStream.range(0, codesByRow.size()).filter(holds).count();
        return rows > 0 && rows >= 0.8 * codesByRow.size();
    }
}
