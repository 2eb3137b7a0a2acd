package io.hmsguard.settings;

import io.hmsguard.config.YamlSection;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The PostgreSQL database in which several guards share their state. */
public record DatabaseSettings(
        String url, @Nullable String user, @Nullable Path passwordFile) {
    private static final String SCHEME = "jdbc:postgresql://";

    /** Returns null if there is no such section. */
    static @Nullable DatabaseSettings read(YamlSection root, Function<String, Path> path) {
        YamlSection database = root.section("database");
        DatabaseSettings settings = new DatabaseSettings(
                database.value("url", DatabaseSettings::url, ""),
                database.optional("user", text -> text).orElse(null),
                database.optional("password-file", path).orElse(null));
        if (root.has("database") && !database.has("url")) {
            database.problem("url", "missing; write it like " + SCHEME + "db.example.com/guard");
        }
        return root.has("database") ? settings : null;
    }

    /** The error does not quote the URL, which may hold a password. */
    private static String url(String text) {
        if (!text.matches(SCHEME + "[^/@?\\s]+/[^/?\\s]+(\\?\\S*)?")) {
            throw new IllegalArgumentException("write it like " + SCHEME
                    + "db.example.com:5432/guard, and give the login as user and password-file");
        }
        return text;
    }

    /** Returns the database's hosts and name, without the URL's options, which may hold a password. */
    @Override
    public String toString() {
        return url.replace(SCHEME, "").replaceFirst("\\?.*", "");
    }
}
