package io.hmsguard.freshness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of listing one folder.
 *
 * @param modified the folder's modification time before the listing, or {@link #GONE} if it does not exist
 * @param settled whether every further change in the folder will also change that time
 * @param files the files that a query reads: visible, closed and not empty
 * @param inUse the oldest file that is still being written, preferring one with a visible name
 * @param empty the name of a visible file of no bytes, or an empty string
 * @param noticed the name of the file that a notice announced, or an empty string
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

    /** A file in the folder. */
    record ListedFile(String name, long length, long modified) {
        int key() {
            return Hashing.murmur3_32_fixed().hashString(name, UTF_8).asInt();
        }
    }

    static FolderListing ofNothing(String path, long listedAt) {
        return new FolderListing(path, listedAt, GONE, true, 0, List.of(), null, "", "");
    }

    /** Returns a hash of the files that does not depend on their order, and is zero if there are none. */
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
