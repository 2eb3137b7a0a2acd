package io.hmsguard.files;

import io.hmsguard.config.Location;
import java.io.IOException;
import java.util.List;

/** The places that may be read. */
public interface Roots {
    /** For a command, which reads with its own user's rights. */
    Roots ANYWHERE = new Roots() {
        @Override
        public boolean cover(Location file) {
            return true;
        }

        @Override
        public List<Location> folders() {
            return List.of();
        }
    };

    static Roots below(List<Location> folders) {
        return new Roots() {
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
