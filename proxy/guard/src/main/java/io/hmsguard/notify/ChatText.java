package io.hmsguard.notify;

import com.google.common.base.Ascii;
import com.google.common.net.InternetDomainName;
import java.util.regex.Pattern;

/** Makes others' text safe in a message for Slack, Mattermost or Google Chat, which each have their own markup. */
public final class ChatText {
    private static final int MAX_LENGTH = 300;
    private static final String MARKUP = "<>@&`[]|\\";
    private static final String LOOKALIKES = "‹›＠＆'()¦∖";
    private static final Pattern DOTTED_WORD = Pattern.compile("(?<=[^\\s.])[.。．｡]([\\p{L}\\p{N}-]+)");

    private ChatText() {}

    /** Returns the text as inline code, with lookalikes for what could still start a mention or a link there. */
    public static String code(String text) {
        String plain = Ascii.truncate(text, MAX_LENGTH, "...")
                .replaceAll("[\\p{Cc}\\p{Cf}\\p{Z}]+", " ")
                .strip();
        for (int i = 0; i < MARKUP.length(); i++) {
            plain = plain.replace(MARKUP.charAt(i), LOOKALIKES.charAt(i));
        }
        plain = plain.replace(":/", "∶/")
                .replaceAll("(?i)\\b(mailto|tel):", "$1∶")
                .replaceAll("(?i)\\b(www)\\.", "$1․");
        // Chat programs link a bare host name. Other dots stay, so that most tables' names can be copied.
        plain = DOTTED_WORD.matcher(plain).replaceAll(word -> isTopLevelDomain(word.group(1)) ? "․$1" : "$0");
        return "`" + (plain.isEmpty() ? " " : plain) + "`";
    }

    private static boolean isTopLevelDomain(String label) {
        return InternetDomainName.isValid("a." + label)
                && InternetDomainName.from("a." + label).hasPublicSuffix();
    }
}
