package io.hmsguard.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** The text of a settings, policy or dataset file. */
public record ConfigFile(Path path, String text) {
    private static final int MAX_BYTES = 1024 * 1024;

    /** Reads UTF-8, or UTF-16 if a byte-order mark says so. */
    public static ConfigFile read(Path path) throws ConfigException {
        String name = path.toString();
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new ConfigException(name, 0, "the file is larger than 1 MB; is it the right one?");
            }
            try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
                StringWriter text = new StringWriter();
                reader.transferTo(text);
                return new ConfigFile(path, text.toString());
            }
        } catch (NoSuchFileException e) {
            throw new ConfigException(name, 0, "no such file; check the path");
        } catch (AccessDeniedException e) {
            throw new ConfigException(name, 0, "permission denied; let the guard's user read it");
        } catch (CharacterCodingException e) {
            throw new ConfigException(name, 0, "the file is not in UTF-8; save it as UTF-8");
        } catch (IOException e) {
            throw new ConfigException(name, 0, "cannot read the file: " + e.getMessage());
        }
    }

    /** Returns the first line of the file. An error never quotes the content. */
    public static String readPassword(Path file) throws ConfigException {
        String password = read(file).text.lines().findFirst().orElse("");
        if (password.isEmpty()) {
            throw new ConfigException(file.toString(), 0, "the file is empty; put the password on its first line");
        }
        return password;
    }
}
