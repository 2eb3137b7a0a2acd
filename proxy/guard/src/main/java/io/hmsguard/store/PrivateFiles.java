package io.hmsguard.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** State holds the keys of tokens, and users' filters, so only its owner may read it. */
public final class PrivateFiles {
    private PrivateFiles() {}

    /** Leaves an existing file and its permissions alone. */
    public static void create(Path file) throws IOException {
        Files.createDirectories(file.resolveSibling(""));
        if (Files.exists(file)) {
            return;
        }
        if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } else {
            Files.createFile(file);
        }
    }
}
