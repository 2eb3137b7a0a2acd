package io.hmsguard.schema;

import io.hmsguard.config.PastedCharacters;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Hive and Spark parse a schema's URL as a Java URI, and then open it as a Hadoop path. It must suit both. */
final class EngineUrls {
    private EngineUrls() {}

    /** Why they cannot open it, whatever is there. It never quotes the URL, which may hold a token. */
    static Optional<String> objectionTo(String url) {
        try {
            return objectionTo(new URI(url), url);
        } catch (URISyntaxException e) {
            return Optional.of(
                    e.getIndex() >= 0 && e.getIndex() < url.length()
                            ? "they take no " + PastedCharacters.nameOf(url.codePointAt(e.getIndex())) + " at position "
                                    + (e.getIndex() + 1) + " of a URL"
                            : "it is not a whole URL");
        }
    }

    private static Optional<String> objectionTo(URI uri, String url) {
        String written = Objects.requireNonNullElse(uri.getScheme(), "");
        String scheme = written.toLowerCase(Locale.ROOT);
        if (scheme.matches("https?")) {
            return when(url.matches(".*[?#%].*"), "they take no query, # or % in a web address");
        } else if (scheme.equals("file")) {
            return when(uri.getRawAuthority() != null, "they take no host in a local URL, which starts with file:///")
                    .or(() -> when(url.matches(".*/[^/]*:[^/]*"), "they take no colon in a local file's name"));
        }
        return when(!scheme.equals(written), "they know " + scheme + ":// only in lower case");
    }

    private static Optional<String> when(boolean isSo, String objection) {
        return isSo ? Optional.of(objection) : Optional.empty();
    }
}
