package io.hmsguard.sandbox.metastore4;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.MetaStorePreEventListener;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.events.PreEventContext;
import org.apache.hadoop.security.UserGroupInformation;

/** Denies everything to the user "outsider", at the place where Hive's and Ranger's authorisers run. */
public final class DenyingListener extends MetaStorePreEventListener {
    public DenyingListener(Configuration conf) {
        super(conf);
    }

    @Override
    public void onEvent(PreEventContext context) throws MetaException {
        try {
            if (UserGroupInformation.getCurrentUser().getShortUserName().equals("outsider")) {
                throw new MetaException("Permission denied: user [outsider] may not " + context.getEventType());
            }
        } catch (IOException e) {
            throw new MetaException(e.toString());
        }
    }
}
