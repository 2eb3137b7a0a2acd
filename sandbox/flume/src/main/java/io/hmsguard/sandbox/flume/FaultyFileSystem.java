package io.hmsguard.sandbox.flume;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * The local disk as {@code faulty:}. Below a folder {@code close-fails}, the first close of each file fails. Below
 * {@code rename-fails}, a rename is done and then reported as failed, as when its reply is lost.
 */
public final class FaultyFileSystem extends RawLocalFileSystem {
    @Override
    public URI getUri() {
        return URI.create("faulty:///");
    }

    @Override
    public FSDataOutputStream create(Path file) throws IOException {
        return new FSDataOutputStream(super.create(file), null) {
            private boolean fails = file.toString().contains("/close-fails/");

            @Override
            public void close() throws IOException {
                if (fails) {
                    fails = false;
                    throw new IOException("the last block has too few replicas");
                }
                super.close();
            }
        };
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        boolean renamed = super.rename(from, to);
        if (to.toString().contains("/rename-fails/")) {
            throw new IOException("the reply was lost");
        }
        return renamed;
    }
}
