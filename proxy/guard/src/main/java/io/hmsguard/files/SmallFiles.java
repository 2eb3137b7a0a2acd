package io.hmsguard.files;

import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** Reads a small file whole, from any Hadoop file system or over HTTP, and never outside the roots. Calls block. */
public final class SmallFiles {
    /**
     * What a file held.
     *
     * @param bytes at most one more than was asked for, by which a caller knows a file that is too large
     * @param stamp changes when the file does; empty where only reading it again can tell
     */
    @SuppressWarnings("ArrayRecordComponent") // The bytes are read, and never compared.
    public record Content(byte[] bytes, String stamp) {}

    private final HadoopFileSystems hadoop;
    private final int maxBytes;

    public SmallFiles(HadoopFileSystems hadoop, int maxBytes) {
        this.hadoop = hadoop;
        this.maxBytes = maxBytes;
    }

    public byte[] read(Location file, AllowedRoots roots) throws IOException {
        return readIfChanged(file, roots, "").orElseThrow().bytes;
    }

    /** Returns empty if the file still has that stamp. */
    public Optional<Content> readIfChanged(Location file, AllowedRoots roots, String stamp) throws IOException {
        if (!roots.cover(file)) {
            throw new AllowedRoots.OutsideException();
        } else if (file.isHttp()) {
            return HttpFiles.readIfChanged(file, roots, stamp, maxBytes);
        } else if (hadoop.isOnS3(file)) {
            // S3 has no links, and each request costs money.
            return readThroughHadoop(file, stamp);
        }
        Location real = followLinks(file);
        if (!roots.cover(real) && !isBelowALinkedRoot(real, file, roots)) {
            throw new AllowedRoots.OutsideException();
        }
        return real.isLocal() ? Optional.of(readLocal(Path.of(real.path()))) : readThroughHadoop(file, stamp);
    }

    /** Hadoop keeps a checksum beside a local file that it writes, and fails on the file once the two disagree. */
    public Optional<String> staleChecksumOf(Location file) {
        String checksum = "." + file.name() + ".crc";
        try {
            if (file.isLocal() && Files.exists(Path.of(file.path()).resolveSibling(checksum))) {
                FileSystem raw = hadoop.fileSystem(file);
                // LocalFileSystem is avoided, because it may move a file with a bad checksum to another folder.
                FileSystem checking = new ChecksumFileSystem(raw) {};
                checking.setConf(raw.getConf());
                try (InputStream in = checking.open(HadoopFileSystems.path(file))) {
                    in.readNBytes(maxBytes);
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(checksum);
        }
    }

    private boolean isBelowALinkedRoot(Location real, Location asWritten, AllowedRoots roots) throws IOException {
        for (Location root : roots.folders()) {
            if (asWritten.below(root).isPresent()
                    && real.below(followLinks(root)).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private Location followLinks(Location location) throws IOException {
        String real = location.isLocal() && location.authority().isEmpty()
                ? "file:" + Path.of(location.path()).toRealPath()
                : hadoop.fileSystem(location)
                        .resolvePath(HadoopFileSystems.path(location))
                        .toString();
        return Location.parse(real).orElseThrow(AllowedRoots.OutsideException::new);
    }

    /** A local file gets no stamp, since tools that copy files keep their times, and reading it again is cheap. */
    private Content readLocal(Path file) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException("it is not a plain file");
        }
        try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            return new Content(in.readNBytes(maxBytes + 1), "");
        }
    }

    private Optional<Content> readThroughHadoop(Location file, String knownStamp) throws IOException {
        FileSystem fileSystem = hadoop.fileSystem(file);
        // The stamp is taken before the read, so that a write in between is noticed next time.
        FileStatus status = fileSystem.getFileStatus(HadoopFileSystems.path(file));
        // S3's times are in whole seconds, so only the ETag shows every change.
        String stamp = status.getModificationTime() + "/" + status.getLen()
                + (status instanceof EtagSource tagged ? "/" + tagged.getEtag() : "");
        if (stamp.equals(knownStamp)) {
            return Optional.empty();
        }
        try (InputStream in = fileSystem.open(HadoopFileSystems.path(file))) {
            return Optional.of(new Content(in.readNBytes(maxBytes + 1), stamp));
        }
    }
}
