package io.hmsguard.flume.envelope;

import java.util.Locale;

/**
 * Makes text safe to be part of a file's or folder's name. The HDFS sink pastes headers into paths as they are, and a
 * name that HDFS refuses blocks it for good. The escapes are Hive's, so that a partition's value reads back as sent.
 */
final class PathText {
    private static final String SPECIAL = "\"#%'*/:=?\\{[]^\u007f";

    private PathText() {}

    static String escape(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || SPECIAL.indexOf(c) >= 0 || (c == '.' && i == 0)) {
                escaped.append(String.format(Locale.ROOT, "%%%02X", (int) c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }
}
