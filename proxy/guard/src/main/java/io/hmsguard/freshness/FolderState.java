package io.hmsguard.freshness;

import com.google.common.collect.Comparators;
import io.hmsguard.freshness.FileFindings.FileFinding;
import io.hmsguard.freshness.FolderListing.ListedFile;
import io.hmsguard.warehouse.FileNames;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder as it was last listed. Times are milliseconds since 1970, and 0 means never.
 *
 * @param keys the sorted hashes of the file names, by which a new file is recognised
 * @param activeAt when the folder was last seen to change
 * @param rolledAt when a new file was last found in the folder
 * @param pending the change for which no refresh has been queued yet
 */
@SuppressWarnings("ArrayRecordComponent") // States are never compared with equals().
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
    /** A later constant outranks an earlier one. The ordinals are stored, so the order must not change. */
    enum PendingChange {
        NOTHING,
        /** Files were changed or removed. */
        CHANGE,
        /** There is a new file. Only this registers a partition. */
        ROLL
    }

    boolean holds(ListedFile file) {
        return Arrays.binarySearch(keys, file.key()) >= 0;
    }

    /**
     * Returns the folder's state after another listing.
     *
     * @param before the earlier state, or null for a folder that the guard has not seen
     * @param since the time before which files in an unseen folder are not rolls
     * @param swept whether the table has been swept, so that an unseen folder must be new
     */
    static FolderState after(@Nullable FolderState before, FolderListing now, long since, boolean swept) {
        boolean newFile =
                now.files().stream().anyMatch(file -> before == null ? file.modified() >= since : !before.holds(file));
        // A notice makes a roll even of a recent file that the first sweep took for an old one.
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
                || (before == null ? now.modified() >= since : before.modified != now.modified())
                // In a store, a folder has no time of its own to show that it is new, or has gained or lost another.
                || (before == null ? swept && now.modified() == 0 : before.subfolders != now.subfolders());
        ListedFile inUse = now.inUse();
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
        ListedFile still = now.inUse();
        return !inUse.isEmpty()
                && FileNames.isReadByImpala(inUse)
                && (still == null || !still.name().equals(inUse));
    }

    /** Returns whether storing this state in place of the other would add nothing. */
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

    /** Returns the stuck and the empty file of the folder, if it has any. */
    Stream<FileFinding> faultyFiles(Instant stuckBefore) {
        return Stream.of(
                        FileFinding.of(
                                FileFindings.FileProblem.STUCK,
                                !inUse.isEmpty() && inUseSince < stuckBefore.toEpochMilli()
                                        ? FileNames.join(path, inUse)
                                        : ""),
                        FileFinding.of(
                                FileFindings.FileProblem.EMPTY, empty.isEmpty() ? "" : FileNames.join(path, empty)))
                .filter(item -> !item.path().isEmpty());
    }
}
