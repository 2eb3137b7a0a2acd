package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.util.List;

/** The places that may be read. */
public interface AllowedRoots {
    /** For a command, which reads with its own user's rights. */
    AllowedRoots ANYWHERE = new AllowedRoots() {
        @Override
        public boolean cover(Location file) {
            return true;
        }

        @Override
        public List<Location> folders() {
            return List.of();
        }
    };

    static AllowedRoots below(List<Location> folders) {
        return new AllowedRoots() {
            @Override
            public boolean cover(Location file) {
                return folders.stream().anyMatch(folder -> file.below(folder).isPresent());
            }

            @Override
            public List<Location> folders() {
                return folders;
            }
        };
    }

    /** Judges the location as it is written. */
    boolean cover(Location file);

    List<Location> folders();

    /** The location, or the link or redirect that it turned out to be, leads outside the roots. */
    final class OutsideException extends IOException {
        OutsideException() {
            super("it leads outside schemas.roots");
        }
    }
}
