package io.hmsguard.settings;

import io.hmsguard.config.YamlSection;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Where chat messages go.
 *
 * @param url the webhook, which is a secret; null if no messages are sent
 * @param dashboardUrl how readers reach the dashboard, if that is not the admin port's own address
 */
public record NotifySettings(@Nullable URI url, @Nullable URI dashboardUrl) {
    static NotifySettings read(YamlSection section) {
        return new NotifySettings(
                section.optional("url", NotifySettings::httpUrl).orElse(null),
                section.optional("dashboard-url", NotifySettings::httpUrl).orElse(null));
    }

    /** The error does not quote the text, which may be the secret. */
    public static URI httpUrl(String text) {
        try {
            URI url = new URI(text);
            if (text.matches("https?://.*")
                    && url.getHost() != null
                    && url.getUserInfo() == null
                    && url.getPort() <= 65_535) {
                return url;
            }
        } catch (URISyntaxException e) {
            // The error below reports this, with the remedy.
        }
        throw new IllegalArgumentException(
                "not a web address; write it like https://HOST/PATH, with no space and no user or password");
    }

    @Override
    public String toString() {
        return url == null ? "no webhook" : "a webhook";
    }
}
