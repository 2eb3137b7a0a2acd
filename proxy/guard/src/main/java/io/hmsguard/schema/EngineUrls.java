package io.hmsguard.schema;

import io.hmsguard.config.PastedCharacters;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Checks that Hive and Spark can open a schema's URL, which they parse as a Java URI and then as a Hadoop path. */
final class EngineUrls {
    private EngineUrls() {}

    /** Returns why engines cannot open the URL. The reason never quotes it, since it may hold a token. */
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
