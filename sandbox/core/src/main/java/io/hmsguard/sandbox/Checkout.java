package io.hmsguard.sandbox;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds things in the checkout that this class was built in. */
public final class Checkout {
    private Checkout() {}

    public static Path root() {
        try {
            Path code = Path.of(Checkout.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            for (Path folder = code; folder != null; folder = folder.getParent()) {
                if (Files.exists(folder.resolve("sandbox/pom.xml"))) {
                    return folder;
                }
            }
            throw new IllegalStateException(code + " is not inside a checkout: build from the root, with -am");
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The classes and dependencies of a module that runs in a JVM of its own. */
    static String classPath(String module) throws IOException {
        Path target = root().resolve(module).resolve("target");
        Path list = target.resolve("class-path.txt");
        if (!Files.exists(list)) {
            throw new IOException(module + " is not built: run mvn package, with -Pengines for engines");
        }
        return target.resolve("classes")
                + File.pathSeparator
                + Files.readString(list).strip();
    }
}
