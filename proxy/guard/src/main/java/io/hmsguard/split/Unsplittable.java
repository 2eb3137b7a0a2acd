package io.hmsguard.split;

import java.io.IOException;

/** Batches might not add up to exactly the metastore's own reply, so the read must run whole. */
public final class Unsplittable extends IOException {
    Unsplittable(String why) {
        super(why);
    }

    static void unless(boolean condition, String why) throws Unsplittable {
        if (!condition) {
            throw new Unsplittable(why);
        }
    }
}
