package io.hmsguard.freshness;

import com.google.common.collect.Comparators;
import io.hmsguard.warehouse.FileNames;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder as it was last listed. Times are milliseconds since 1970, and 0 for never.
 *
 * @param keys a hash of each file's name, sorted; by these a new file is told from one that has merely stayed
 * @param activeAt when anything in it was last seen to change
 * @param rolledAt when a new file was last found in it
 * @param pending what has happened in it that has not been turned into work for Impala yet
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record FolderState(
        String path,
        long listedAt,
        long modified,
        boolean settled,
        int subfolders,
        int[] keys,
        long signature,
        long activeAt,
        long rolledAt,
        PendingChange pending,
        long pendingSince,
        String inUse,
        long inUseSince,
        String empty) {
    /** In order of weight. The stored form is the position, which must not change. */
    enum PendingChange {
        NOTHING,
        /** Files were changed or removed. */
        CHANGE,
        /** There is a new file. Only this registers a partition. */
        ROLL
    }

    boolean holds(FolderListing.ListedFile file) {
        return Arrays.binarySearch(keys, file.key()) >= 0;
    }

    /**
     * What is known after another look.
     *
     * @param before null for a folder that the guard has not seen before
     * @param since in such a folder, older files are no rolls
     * @param swept whether such a folder has come since the guard looked
     */
    static FolderState after(@Nullable FolderState before, FolderListing now, long since, boolean swept) {
        boolean newFile =
                now.files().stream().anyMatch(file -> before == null ? file.modified() >= since : !before.holds(file));
        // Its writer's word makes a roll even of a recent file that the first sweep took for an old one.
        boolean vouchedFor = (before == null || before.rolledAt == 0)
                && now.files().stream()
                        .anyMatch(file -> file.name().equals(now.noticed())
                                && file.modified() >= since - WatchedTable.GRACE_MILLIS);
        boolean changed = before == null
                ? swept && !now.files().isEmpty()
                : before.signature != now.signature() || before.lostUnfinishedFile(now);
        PendingChange found =
                newFile || vouchedFor ? PendingChange.ROLL : changed ? PendingChange.CHANGE : PendingChange.NOTHING;
        PendingChange waiting = before == null ? PendingChange.NOTHING : before.pending;
        boolean active = found != PendingChange.NOTHING
                || (before == null ? now.modified() >= since : before.modified != now.modified());
        FolderListing.ListedFile inUse = now.inUse();
        return new FolderState(
                now.path(),
                now.listedAt(),
                now.modified(),
                now.settled(),
                now.subfolders(),
                now.keys(),
                now.signature(),
                active ? now.listedAt() : before == null ? 0 : before.activeAt,
                found == PendingChange.ROLL ? now.listedAt() : before == null ? 0 : before.rolledAt,
                Comparators.max(found, waiting),
                before != null && waiting != PendingChange.NOTHING ? before.pendingSince : now.listedAt(),
                inUse == null ? "" : inUse.name(),
                inUse == null ? 0 : inUse.modified(),
                now.empty());
    }

    /** A refresh for another file may have shown Impala the unfinished one, and its queries fail once that is gone. */
    private boolean lostUnfinishedFile(FolderListing now) {
        FolderListing.ListedFile still = now.inUse();
        return !inUse.isEmpty()
                && FileNames.isReadByImpala(inUse)
                && (still == null || !still.name().equals(inUse));
    }

    /** Whether storing this in place of the other would add nothing. */
    boolean isAsGoodAs(FolderState other) {
        return List.of(modified, settled, subfolders, signature, pending, rolledAt, inUse, empty)
                .equals(List.of(
                        other.modified,
                        other.settled,
                        other.subfolders,
                        other.signature,
                        other.pending,
                        other.rolledAt,
                        other.inUse,
                        other.empty));
    }

    /** The files in it that deserve a report. */
    Stream<FileFindings.FileFinding> faultyFiles(Instant stuckBefore) {
        return Stream.of(
                        FileFindings.FileFinding.of(
                                FileFindings.FileProblem.STUCK,
                                !inUse.isEmpty() && inUseSince < stuckBefore.toEpochMilli()
                                        ? FileNames.join(path, inUse)
                                        : ""),
                        FileFindings.FileFinding.of(
                                FileFindings.FileProblem.EMPTY, empty.isEmpty() ? "" : FileNames.join(path, empty)))
                .filter(item -> !item.path().isEmpty());
    }
}
