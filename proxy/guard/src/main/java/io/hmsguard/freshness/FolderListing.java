package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One look into a folder.
 *
 * @param modified the folder's own time, taken before the look; {@link #GONE} if there is no such folder
 * @param settled whether nothing in it can change without changing that time
 * @param files those that a reader would take: visible, closed and not empty
 * @param inUse the oldest file that is still being written, or the oldest of those with a visible name
 * @param empty a visible file with nothing in it; or no text
 * @param noticed the file that someone said has been rolled; or no text
 */
record FolderListing(
        String path,
        long listedAt,
        long modified,
        boolean settled,
        int subfolders,
        List<ListedFile> files,
        @Nullable ListedFile inUse,
        String empty,
        String noticed) {
    static final long GONE = -1;

    /** One file. */
    record ListedFile(String name, long length, long modified) {
        int key() {
            return Hashing.murmur3_32_fixed().hashString(name, UTF_8).asInt();
        }
    }

    static FolderListing ofNothing(String path, long listedAt) {
        return new FolderListing(path, listedAt, GONE, true, 0, List.of(), null, "", "");
    }

    /** The same for the same files, in any order. Zero for none. */
    long signature() {
        return files.stream()
                .mapToLong(file -> Hashing.murmur3_128()
                        .newHasher()
                        .putString(file.name, UTF_8)
                        .putLong(file.length)
                        .putLong(file.modified)
                        .hash()
                        .asLong())
                .sum();
    }

    int[] keys() {
        return files.stream().mapToInt(ListedFile::key).sorted().toArray();
    }
}
