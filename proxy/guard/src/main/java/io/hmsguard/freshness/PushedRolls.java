package io.hmsguard.freshness;

import io.hmsguard.config.Values;
import io.hmsguard.store.Store;
import io.hmsguard.warehouse.Location;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Stores the rolled files that a writer announces, as notices. */
record PushedRolls(Store store, InstantSource clock, WatcherView watcherView) {
    private static final int MAX_NOTICES = 100_000;

    /** Returns how many of the files a watched table would read. */
    int store(List<RollRequest.AnnouncedFile> announced) throws IOException {
        List<RollRequest.AnnouncedFile> files =
                announced.stream().filter(file -> !file.spellings().isEmpty()).toList();
        if (files.isEmpty()) {
            return 0;
        }
        List<Location> paths =
                files.stream().flatMap(file -> file.spellings().stream()).toList();
        TableRoots roots = watcherView.roots(paths);
        Map<Location, List<FolderNotices.Notice>> outside = store.read(handle -> roots.noticesOutside(handle, paths));
        List<List<FolderNotices.Notice>> notices = files.stream()
                .map(file -> file.spellings().stream()
                        .flatMap(path -> Stream.of(roots.noticesInside(path), outside.getOrDefault(path, List.of())))
                        .flatMap(List::stream)
                        .toList())
                .filter(found -> !found.isEmpty())
                .toList();
        boolean stored = notices.isEmpty()
                || store.update(handle -> {
                    boolean room = FolderNotices.count(handle) < MAX_NOTICES;
                    if (room) {
                        notices.forEach(found -> FolderNotices.add(handle, found, clock.instant()));
                    }
                    return room;
                });
        if (!stored) {
            throw new IOException(Values.format(MAX_NOTICES) + " folders are waiting to be looked at already");
        } else if (notices.size() < files.size() && !roots.isComplete()) {
            throw new IOException("the guard has not read all its tables from the metastore yet");
        }
        return notices.size();
    }
}
