package io.hmsguard.policy;

import io.hmsguard.config.YamlSection;
import io.hmsguard.warehouse.Location;
import java.util.function.Consumer;

/**
 * A feature's top-level key in the policy file, and how to read it.
 *
 * @param position orders the sections in error messages and on the dashboard, lowest first
 */
public record PolicySection<T extends FeaturePolicy>(String key, int position, Class<T> type, SectionReader<T> reader) {

    /** Reads a section, which is empty if the file leaves it out. */
    public interface SectionReader<T> {
        /** The file system check throws {@link IllegalArgumentException} for a folder that this host cannot open. */
        T read(YamlSection keys, Mode mode, Consumer<Location> fileSystemCheck);
    }
}
