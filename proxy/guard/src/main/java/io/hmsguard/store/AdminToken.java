package io.hmsguard.store;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.config.ConfigProblem;
import io.hmsguard.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The admin token: the one in {@code admin.token-file}, or else one that the guard makes in its state folder. */
public final class AdminToken {
    private static final Logger LOG = LoggerFactory.getLogger(AdminToken.class);
    private static final int MIN_LENGTH = 16;
    private static final int RANDOM_BYTES = 32;

    private AdminToken() {}

    public static Path file(Settings settings) {
        return Objects.requireNonNullElse(
                settings.admin().tokenFile(), settings.stateDir().resolve("admin.token"));
    }

    /** A guard whose state folder is unusable still serves, with a token that nobody knows. */
    public static String forGuard(Settings settings) throws ConfigException {
        Path file = file(settings);
        if (settings.admin().tokenFile() != null) {
            return read(file);
        }
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        String token = HexFormat.of().formatHex(random);
        try {
            PrivateFiles.create(file);
            if (Files.size(file) == 0) {
                Files.writeString(file, token + "\n");
            }
            return read(file);
        } catch (IOException | ConfigException e) {
            LOG.warn(
                    "Nobody can change overrides on this guard, since it cannot keep an admin token in {} ({})."
                            + " Mend that, or set admin.token-file, and restart",
                    file,
                    e.getMessage());
            return token;
        }
    }

    public static String read(Path file) throws ConfigException {
        String text = ConfigFile.read(file).text().strip();
        if (text.length() < MIN_LENGTH || !text.matches("\\p{Graph}+")) {
            throw new ConfigException(List.of(new ConfigProblem(
                    file.toString(),
                    0,
                    "the token must be one word of at least " + MIN_LENGTH
                            + " ASCII characters; make one with: openssl rand -hex 32")));
        }
        return text;
    }
}
