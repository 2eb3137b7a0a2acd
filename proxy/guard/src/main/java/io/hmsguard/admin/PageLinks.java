package io.hmsguard.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.StringJoiner;

/** Addresses of pages. Users' text goes only into the query, encoded. */
public final class PageLinks {
    private PageLinks() {}

    /** The arguments after the path are names and values in turn. A name with an empty value is left out. */
    public static String to(String path, String... parameters) {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (int i = 0; i < parameters.length; i += 2) {
            if (!parameters[i + 1].isEmpty()) {
                query.add(parameters[i] + "=" + URLEncoder.encode(parameters[i + 1], UTF_8));
            }
        }
        return path + query;
    }

    public static String table(Object name) {
        return to("/table", "name", name.toString());
    }

    public static String schema(Object table) {
        return to("/schemas/table", "name", table.toString());
    }
}
