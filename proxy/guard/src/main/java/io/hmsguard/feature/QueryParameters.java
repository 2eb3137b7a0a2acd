package io.hmsguard.feature;

import io.hmsguard.metastore.TableName;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.util.Objects;
import java.util.function.Supplier;

/** Reads a request's query parameters, and answers a bad one with status 400. */
public final class QueryParameters {
    private static final int MAX_LENGTH = 4000;

    private QueryParameters() {}

    /** Reads the query, or the form's field if the request is a POST. */
    public static String unbounded(Context context, String name) {
        boolean posted = context.req().getMethod().equals("POST") && context.queryParam(name) == null;
        return Objects.requireNonNullElse(posted ? context.formParam(name) : context.queryParam(name), "");
    }

    public static String parameter(Context context, String name) {
        String value = unbounded(context, name);
        if (value.length() > MAX_LENGTH) {
            throw new BadRequestResponse("\"" + name + "\" is longer than " + MAX_LENGTH + " characters.");
        }
        return value;
    }

    /** Runs the parser, and sends its error message to the client. */
    public static <T> T parsed(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new BadRequestResponse(String.valueOf(e.getMessage()));
        }
    }

    public static TableName tableName(Context context) {
        return parsed(() -> TableName.parse(parameter(context, "name")));
    }
}
