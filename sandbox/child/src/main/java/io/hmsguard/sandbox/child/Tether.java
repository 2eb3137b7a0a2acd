package io.hmsguard.sandbox.child;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** Runs a main class, and ends this JVM when its parent ends, even by {@code kill -9}. */
public final class Tether {
    private Tether() {}

    /** Arguments: the parent's process id, the main class, then that class's own. */
    public static void main(String[] args) throws ReflectiveOperationException {
        Runnable halt = () -> Runtime.getRuntime().halt(3);
        ProcessHandle.of(Long.parseLong(args[0])).ifPresentOrElse(parent -> watch(parent, halt), halt);
        try {
            Class.forName(args[1]).getMethod("main", String[].class).invoke(null, (Object)
                    Arrays.copyOfRange(args, 2, args.length));
        } catch (InvocationTargetException e) {
            // Threads that the program has started would keep a failed JVM alive.
            System.err.println(Failures.describe(e));
            System.exit(2);
        }
    }

    private static void watch(ProcessHandle parent, Runnable halt) {
        Thread watcher = new Thread(
                () -> {
                    parent.onExit().join();
                    halt.run();
                },
                "tether");
        watcher.setDaemon(true);
        watcher.start();
    }
}
