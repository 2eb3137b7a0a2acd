package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;

/** The folders from which files may be read. */
public record AllowedRoots(List<Location> folders, boolean unrestricted) {
    /** A command may read anything, because it runs with its own user's rights. */
    public static final AllowedRoots ANYWHERE = new AllowedRoots(List.of(), true);

    public static AllowedRoots below(List<Location> folders) {
        return new AllowedRoots(folders, false);
    }

    /** Checks the location as it is written, without following links. */
    public boolean cover(Location file) {
        return unrestricted
                || folders.stream().anyMatch(folder -> file.below(folder).isPresent());
    }

    /** The location, or the link or redirect that it turned out to be, leads outside the roots. */
    public static final class OutsideException extends IOException {
        OutsideException() {
            super("it leads outside schemas.roots");
        }
    }
}
