package io.hmsguard.split;

import java.io.IOException;

/** A read could not be put together, because what it reads kept changing. */
public final class SplitFailure extends IOException {
    SplitFailure(String why) {
        super(why);
    }
}
