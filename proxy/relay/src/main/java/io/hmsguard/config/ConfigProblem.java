package io.hmsguard.config;

/** One mistake in a file. The line is 0 if the mistake is about the whole file. */
public record ConfigProblem(String file, int line, String message) {
    @Override
    public String toString() {
        return file + (line > 0 ? ":" + line : "") + ": " + message;
    }
}
